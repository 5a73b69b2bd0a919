#include "cache/entry.h"
#include "support.h"
#include "sys/files.h"

namespace {

using support::Draw;

cache::Entry any_entry(const Draw& draw) {
  const sys::Strings texts = {"", "a.o", std::string("\0\xff\n", 3), std::string(300, 'x')};
  cache::Entry entry{.messages = draw.one_of(texts)};
  for (int n = draw.below(4); n > 0; --n) {
    entry.inputs.push_back({draw.one_of(texts), static_cast<cache::Depth>(draw.below(2)), draw.one_of(texts),
                            draw.one_of(texts)});
  }
  for (int n = draw.below(4); n > 0; --n)
    entry.outputs.push_back(
        {draw.one_of(texts), static_cast<unsigned>(draw.below(0777)), draw.one_of(texts)});
  return entry;
}

TEST(CacheEntry, ComesBackWholeOrNotAtAll) {
  EXPECT_TRUE(support::always([](const Draw& draw) {
    const cache::Entry entry = any_entry(draw);
    const std::string bytes = encode(entry, "key");
    const auto at = static_cast<size_t>(draw.below(static_cast<int>(bytes.size())));
    std::string flipped = bytes;
    flipped[at] = static_cast<char>(flipped[at] + 1);
    return cache::decode(bytes, "key") == entry && !cache::decode(bytes, "another") &&
           !cache::decode(flipped, "key") && !cache::decode(bytes.substr(0, at), "key");
  }));
}

TEST(CacheEntry, WritesNothingOutsideTheAttempt) {
  const sys::TempDir top;
  const cache::Build build{.tree = fs::canonical(top.path()) / "tree"};
  sys::make_directories(build.tree);
  fs::create_directory_symlink("..", build.tree / "up");
  for (const std::string path : {"../x", "up/x"})
    EXPECT_THROW(restore(cache::Entry{.outputs = {{path, 0644, "text"}}}, build), sys::Error);
  EXPECT_FALSE(fs::exists(top.path() / "x"));
}

TEST(CacheKey, IsGeneralOnlyWithFlagsThatHideNoName) {
  const auto key = [](const std::string& flags, const std::string& tree) {
    return general_key(cache::Build{
        .argv = sys::shell_words(fmt::format("cc {0} /a.c -o {1}/out{2}", flags, tree, tree.size())),
        .directory = tree,
        .tree = tree});
  };
  EXPECT_TRUE(key("-c -O2 -Wall", "/one"));
  EXPECT_EQ(key("-c", "/one"), key("-c", "/other"));
  EXPECT_NE(key("-c -g", "/one"), key("-c -g", "/other"));
  for (const char* flags : {"-gsplit-dwarf", "-Wl,-Map=m", "-Wa,-g", "--coverage", "x.S", "@flags"})
    EXPECT_FALSE(key(flags, "/one")) << flags;
}

TEST(FileStates, KnowTheMacrosThatTellTheTime) {
  for (const char* text : {"__TIME__", "x __DATE__;", "E_ __TIMESTAMP__"})
    EXPECT_TRUE(cache::tells_time(text));
  for (const char* text : {"", "E_", "__TIMESIZE", "__DATE_"}) EXPECT_FALSE(cache::tells_time(text));
}

}  // namespace
