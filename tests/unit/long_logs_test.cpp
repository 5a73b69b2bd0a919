#include "dejagnu/long_logs.h"

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "dejagnu/reading.h"
#include "support.h"
#include "sys/excerpt.h"
#include "sys/machine.h"

namespace {

using support::Draw;
using testing::HasSubstr;

std::string numbered_lines(int count) {
  std::string text;
  for (int i = 1; i <= count; ++i) text += fmt::format("line {:<60}\n", i);
  return text;
}

TEST(Excerpt, FitsAndKeepsItsFocusAndCountsWhatItCut) {
  EXPECT_TRUE(support::always([](const Draw& draw) {
    std::string text;
    for (int parts = 1 + draw.below(8); parts > 0; --parts)
      text +=
          std::string(draw.below(3000), static_cast<char>('a' + parts)) + (draw.below(2) == 0 ? "\n" : "");
    text += '.';
    std::vector<size_t> focus(draw.below(6));
    for (auto& offset : focus) offset = draw.below(static_cast<int>(text.size()));
    const size_t limit = 1024 + draw.below(3000);
    const sys::Excerpt kept = sys::excerpt(text, limit, focus);
    for (size_t i = 0; i < focus.size(); ++i) {
      if (kept.places[i] ? kept.text[*kept.places[i]] != text[focus[i]] : i == 0) return false;
    }
    return kept.text.size() <= limit && kept.text.ends_with('.') &&
           sys::contains(kept.text, "[dejaroc cut ") == (text.size() > limit);
  }));
}

TEST(Excerpt, CanKeepTheNumbersOfLines) {
  const std::string text = numbered_lines(1000);
  const std::string kept = sys::excerpt(text, 4000, {text.find("line 700")}, sys::Numbering::kept).text;
  EXPECT_LE(kept.size(), 4000);
  EXPECT_EQ(sys::trim(sys::lines(kept).at(699)), "line 700");
  EXPECT_EQ(sys::lines(kept).size(), 1000);
}

TEST(LongLog, KeepsEachFailuresCommandAndResultAtItsLine) {
  std::string log;
  std::vector<dejagnu::Record> records;
  for (int i = 0; i < 3; ++i) {
    log += fmt::format("{0}(gdb) print {1}\r\nreply {1}\r\n{0}(gdb) ",
                       sys::replace_all(numbered_lines(2000), "\n", "\r\n"), i);
    records.push_back({.text = fmt::format("FAIL: check {}", i), .log_offset = log.size()});
    log += records.back().text + "\n";
  }
  model::Attempt attempt;
  dejagnu::read_records(records, log, {}, attempt);
  const std::string kept = dejagnu::cut_around_failures(log, attempt, 8000);
  EXPECT_LE(kept.size(), 8000);
  for (int i = 0; i < 3; ++i) {
    const model::Failure& failure = attempt.failures.at(i);
    EXPECT_EQ(failure.cause, fmt::format("reply {}", i));
    EXPECT_THAT(failure.detail, testing::AllOf(HasSubstr("[dejaroc cut "), HasSubstr("line 2000")));
    EXPECT_EQ(sys::lines(kept).at(failure.log_line - 1), fmt::format("(gdb) print {}", i));
    EXPECT_THAT(kept, HasSubstr(fmt::format("FAIL: check {}\n", i)));
  }
}

TEST(LongLog, ACompilersErrorIsKeptAmongItsWarnings) {
  const std::string output = numbered_lines(200) + "a.c:1: error: no\n" + numbered_lines(200);
  EXPECT_THAT(support::attempt_of({"gdb compile failed, " + output}).failures.at(0).detail,
              HasSubstr("a.c:1: error: no"));
}

TEST(LongLog, OneThatWasKeptWholeIsCutAsItIsRead) {
  const sys::TempDir directory;
  const std::string half = std::string(dejagnu::kLongestLog, 'x') + "\n";
  sys::write_file(directory.path() / "log", half + "(gdb) print 1\n" + half + "(gdb) FAIL: one\n" + half);
  const std::string kept = dejagnu::read_log(directory.path() / "log");
  EXPECT_LE(kept.size(), dejagnu::kLongestLog);
  EXPECT_EQ(sys::lines(kept).at(1), "(gdb) print 1");
  EXPECT_EQ(sys::lines(kept).at(3), "(gdb) FAIL: one");
}

TEST(UsableMemory, IsCappedByAnyCgroupAbove) {
  const sys::TempDir root;
  sys::make_directories(root.path() / "a/b");
  sys::write_file(root.path() / "a/memory.max", "4096\n");
  sys::write_file(root.path() / "a/b/memory.max", "max\n");
  sys::write_file(root.path() / "membership", "0::/a/b\n");
  EXPECT_EQ(sys::usable_memory(root.path(), root.path() / "membership"), 4096);
}

}  // namespace
