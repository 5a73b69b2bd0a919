#include <gmock/gmock.h>

#include <regex.h>
#include <numeric>

#include "shrink/commands.h"
#include "shrink/minimise.h"
#include "shrink/script.h"
#include "support.h"

namespace {

using support::Draw;
using testing::ElementsAre;

TEST(Minimise, FindsExactlyWhatIsNeededOnAnyNumberOfWorkers) {
  EXPECT_TRUE(support::always([](const Draw& draw) {
    shrink::Subset all(draw.below(60));
    std::iota(all.begin(), all.end(), 0);
    shrink::Subset needed;
    std::ranges::copy_if(all, std::back_inserter(needed), [&](size_t) { return draw.below(12) == 1; });
    const auto found = shrink::minimise(
        all, 1 + draw.below(4), [&](const auto& kept) { return std::ranges::includes(kept, needed); },
        [] { return false; });
    return found.kept == needed && found.is_minimal;
  }));
}

TEST(Minimise, KeepsWhatItHasWhenTheTimeIsOver) {
  const auto found = shrink::minimise(
      {0, 1}, 1, [](const auto&) { return true; }, [] { return true; });
  EXPECT_EQ(found.kept.size(), 2);
  EXPECT_FALSE(found.is_minimal);
}

TEST(Commands, BlocksStayWholeAndQuestionsAreSettled) {
  const auto commands =
      shrink::commands_of({.debugger = R"(gdb -nx -iex "set interactive-mode on" -data-directory /d -q)",
                           .inputs = {"break f\n", "y\n", "kill\n", "n\n", "define d\n", "if 1\n", "end\n",
                                      "python\n", "if x:\n", "end\n", "end\n", "\003", "set var x = 1\n"},
                           .answers = {1, 3},
                           .failing = "print x"},
                          false);
  EXPECT_THAT(commands.arguments, ElementsAre("-nx", "-q"));
  EXPECT_THAT(commands.before,
              ElementsAre("set breakpoint pending on\n", "break f\n",
                          "define d\nif 1\nend\npython\nif x:\nend\nend\n", "set var x = 1\n"));
  EXPECT_TRUE(commands.lacks_keys);
  EXPECT_EQ(last_assignment(commands), 3);
}

TEST(Script, APatternMatchesItsOwnLineAndNoOtherValue) {
  const auto matches = [](const std::string& line, const std::string& other) {
    regex_t compiled;
    if (regcomp(&compiled, ("^" + shrink::pattern_for(line) + "$").c_str(), REG_EXTENDED) != 0) return false;
    const bool found = regexec(&compiled, other.c_str(), 0, nullptr, 0) == 0;
    regfree(&compiled);
    return found;
  };
  EXPECT_TRUE(support::always([&](const Draw& draw) {
    const sys::Strings pieces = {
        "$1 = ",        "{", "}", "[", "]", "\\", "(", ")", "*+?|^", " 0x7ffff7dd0000", " /a/b.c:3",
        "Breakpoint 2", "'"};
    std::string line;
    for (int n = draw.below(6); n > 0; --n) line += draw.one_of(pieces);
    return matches(line, line);
  }));
  EXPECT_TRUE(matches("$17 = 4", "$1 = 4"));
  EXPECT_FALSE(matches("$17 = 4", "$17 = 5"));
}

}  // namespace
