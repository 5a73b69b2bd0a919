#include "pages/side_by_side.h"

#include "support.h"

namespace {

using codec::Json;

// An exchange for each letter. A capital has the same command as its small letter, and another reply.
model::Transcript transcript_of(std::string_view letters) {
  model::Transcript transcript;
  for (const char letter : letters) transcript.exchanges.push_back({sys::lower({&letter, 1}), {letter}});
  return transcript;
}

// The replies of one side: open ones as they are, folded ones in brackets, and a count for the rest.
std::string sketch(const Json& sections, const char* side) {
  std::string text;
  for (const Json& section : sections) {
    std::string replies;
    for (const Json& row : section["rows"])
      replies += row[side].empty() ? "-" : row[side][1].value("text", "");
    text += replies.empty()           ? section["exchanges"].dump()
            : section["open"] == true ? replies
                                      : "[" + replies + "]";
  }
  return text;
}

TEST(SideBySide, OpensTheFirstDifferenceAndTheFailure) {
  const Json sections =
      pages::side_by_side(transcript_of("abcdefghijklmnopq"), transcript_of("abCdefghijKlnopq"), 10, 1);
  EXPECT_EQ(sketch(sections, "good"), "1[b]c[d]3[h]ijklm[n]3");
  EXPECT_EQ(sketch(sections, "bad"), "1[b]C[d]3[h]ijKl-[n]3");
}

TEST(SideBySide, WithNoCommandToBlameItOpensWhereTheBadOneEnds) {
  EXPECT_EQ(sketch(pages::side_by_side(transcript_of("abcdefgh"), transcript_of("abcd"), {}, 9), "bad"),
            "[a]bcd--[--]");
}

TEST(SideBySide, EachSideKeepsAllOfItsExchangesInOrder) {
  EXPECT_TRUE(support::always([](const support::Draw& draw) {
    const auto letters = [&] {
      std::string text(draw.below(12), ' ');
      for (char& letter : text) letter = draw.one_of<char>({'a', 'A', 'b', 'c', 'C'});
      return text;
    };
    const std::string good = letters();
    const std::string bad = letters();
    const Json sections = pages::side_by_side(transcript_of(good), transcript_of(bad), {}, 99);
    const auto kept = [&](const char* side) {
      std::string text = sketch(sections, side);
      std::erase_if(text, [](char letter) { return sys::contains("[]-", {&letter, 1}); });
      return text;
    };
    return kept("good") == good && kept("bad") == bad;
  }));
}

}  // namespace
