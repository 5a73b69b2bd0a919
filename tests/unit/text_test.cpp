#include "sys/text.h"

#include <utf8.h>

#include "support.h"
#include "sys/files.h"
#include "sys/machine.h"

namespace {

using support::Draw;
using testing::ElementsAre;

TEST(Text, SplitsWordsAsAShellDoes) {
  EXPECT_THAT(sys::shell_words(R"( a 'b c' "d \"e\" \n" f\ g '' X="1 2")"),
              ElementsAre("a", "b c", R"(d "e" \n)", "f g", "", "X=1 2"));
  EXPECT_THAT(support::error_of([] { sys::shell_words("a 'b"); }), testing::HasSubstr("not closed"));
}

TEST(Text, QuotedWordsComeBackAsThemselves) {
  EXPECT_TRUE(support::always([](const Draw& draw) {
    const sys::Strings words = {draw.bytes(), draw.bytes()};
    return sys::shell_words(sys::shell_line(words)) == words;
  }));
}

TEST(Text, PrintableTextIsValidAndHasNoControls) {
  EXPECT_EQ(sys::printable("é\t\x1b[0m\xff\xc2\x9b\r\n"), "é\t\\x1b[0m\\xff\\xc2\\x9b\\r\\n");
  EXPECT_TRUE(support::always([](const Draw& draw) {
    const std::string text = sys::shorten(sys::printable(draw.bytes()), draw.below(12));
    return utf8::is_valid(text.begin(), text.end()) &&
           std::none_of(text.begin(), text.end(), [](unsigned char c) { return c < 0x20 && c != '\t'; });
  }));
}

TEST(Machine, ACgroupQuotaCapsTheCpus) {
  const sys::TempDir root;
  const auto cpus = [&] { return sys::usable_cpus(root.path(), root.path() / "membership"); };
  const int unlimited = cpus();
  sys::make_directories(root.path() / "job/step");
  sys::write_file(root.path() / "membership", "0::/job/step\n");
  sys::write_file(root.path() / "job/step/cpu.max", "max 100000\n");
  EXPECT_EQ(cpus(), unlimited);
  sys::write_file(root.path() / "job/cpu.max", "50000 100000\n");
  EXPECT_EQ(cpus(), 1);

  sys::make_directories(root.path() / "cpu,cpuacct");
  sys::write_file(root.path() / "membership", "4:cpu,cpuacct:/docker/abc\n");
  sys::write_file(root.path() / "cpu,cpuacct/cpu.cfs_quota_us", "100000\n");
  sys::write_file(root.path() / "cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cpus(), 1);
}

}  // namespace
