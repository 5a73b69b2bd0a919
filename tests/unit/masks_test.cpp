#include "judge/masks.h"

#include <fmt/format.h>

#include "support.h"

namespace {

TEST(Masks, HideWhatDiffersBetweenRuns) {
  for (const auto& [text, wanted] : std::vector<std::pair<std::string, std::string>>{
           {"../../gdb/dwarf2/frame.c:12 and lib/a.h", "frame.c:12 and a.h"},
           {"loading <build>/outputs/a/prog, /home/u/.rc", "loading prog, .rc"},
           {"stop at 0x1139, 0x1140 <f+4>, 0x00007ffff7fc3000", "stop at 0x_, 0x_ <f+4>, 0x_"},
           {"[Thread 0x7ffff7d8a740 (LWP 77) of process 76]", "[Thread 0x_ (LWP _) of process _]"},
           {R"(Thread 4021.4022, pid="9", core="1")", R"(Thread _, pid="_", core="_")"},
           {"AMDGPU Wave 1:2:1:14 (0,0,0)", "AMDGPU Wave _ (0,0,0)"},
           {"localhost:2346, 127.0.0.1:80, port 2345", "localhost:_, 127.0.0.1:_, port _"},
           {"(probe57.x) probe-812.c core.31337 exp9 ==41==", "(probe_.x) probe-_.c core._ exp_ ==_=="},
           {"/tmp/ccAb12Zx.o /tmp/a-9f3c1e.o tmp.Xy12abCD9z", "cc_.o a-_.o tmp._"},
           {"/tmp/objects-Qw3rTy: /dev/pts/4", "objects-_: _"},
           {"Wed Jan  7 02:18:26 2026, 2026-01-07 02:18:26.5", "_, _ _"},
           {"after 12 s, 0.25s, 30 ms or 2 seconds", "after _ s, _s, _ ms or _ seconds"}})
    EXPECT_EQ(judge::masked(text), wanted);
}

TEST(Masks, KeepWhatATestCompares) {
  for (const char* text : {"$1 = 123456", "$2 = 0x1234", "$3 = 0x0", "print/x a/b", "x/2s name", "a.c:1077",
                           "Thread 1.2 hit Breakpoint 3", "gfx1100 and gfx1030.co", "exited with code 01",
                           "int64.c", "ISO-8859-1", "3.14159"})
    EXPECT_EQ(judge::masked(text), text);
}

TEST(Masks, TwoRunsReadAlike) {
  EXPECT_TRUE(support::always([](const support::Draw& draw) {
    std::string one;
    std::string other;
    for (int i = draw.below(6); i >= 0; --i) {
      const auto form = draw.one_of<std::string>({"process {}", "(LWP {})", "probe{}.x", "/tmp/run{}/a.c:3",
                                                  "at 0x{}", "localhost:{}", "took {} ms", "exp{}"});
      const std::string gap = draw.one_of<std::string>({" ", "\n", ", "});
      for (std::string* text : {&one, &other})
        *text += fmt::format(fmt::runtime(form), draw.below(4'000'000)) + gap;
    }
    return judge::masked(one) == judge::masked(other);
  }));
}

TEST(Masks, AnyBytesKeepTheirLines) {
  EXPECT_TRUE(support::always([](const support::Draw& draw) {
    const std::string text = draw.bytes() + "/a/b" + draw.bytes() + " pid 1" + draw.bytes();
    return std::ranges::count(judge::masked(text), '\n') == std::ranges::count(text, '\n');
  }));
}

}  // namespace
