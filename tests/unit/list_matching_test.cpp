#include <algorithm>
#include <string>
#include <vector>

#include "codec/json.h"
#include "judge/matcher.h"
#include "judge/text_index.h"
#include "judge/verdict.h"
#include "support.h"
#include "xfail/list_exchange.h"

namespace {

using model::Expectation;
using model::Kind;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string kFile = "gdb.x/a.exp";

std::string draw_text(const support::Draw& draw, const sys::Strings& pieces, int most) {
  std::string text;
  for (int i = draw.below(most + 1); i > 0; --i) text += draw.one_of(pieces);
  return text;
}

std::string draw_name(const support::Draw& draw) {
  return draw_text(draw, {"a", "b", "ab", "A", " ", "1", "\xC9", "\xE9"}, 5);
}

std::string draw_pattern(const support::Draw& draw) {
  return draw_text(draw,
                   {"a", "ab", "A", " ", "|", "^", "$", ".*", "b?", "(a|1)", "(ab)*", "\\d+", "[ab]", "[^a]",
                    "(?i)", "\xC9", "(|b)", "a{2}"},
                   4);
}

// The rule of the manual, with no index.
bool covers(const Expectation& entry, const std::string& file, const model::Failure& failure) {
  const auto finds = [](const std::string& pattern, const std::string& text) {
    return judge::Regex(pattern).is_found_in(text);
  };
  const bool named = failure.check && (sys::has(entry.checks, *failure.check) ||
                                       (!entry.pattern.empty() && finds(entry.pattern, *failure.check)));
  return sys::glob_matches(entry.file, file) && entry.when.toolchain != "llvm" &&
         sys::has(entry.kinds, failure.kind) && (named || judge::is_for_whole_file(entry)) &&
         (finds(entry.cause, failure.cause) ||
          (!failure.detail.empty() && finds(entry.cause, failure.detail)));
}

TEST(MatcherIndex, FindsWhatASearchOfAllEntriesFinds) {
  EXPECT_TRUE(support::always([](const support::Draw& draw) {
    model::Run run{.expectations = {{}}};
    auto& entries = run.expectations[0].entries;
    for (int i = 0; i < 12; ++i) {
      entries.push_back({.file = draw.one_of<std::string>({kFile, "*", "gdb.x/*", "*/a.exp", "g?b.x/[ab].exp",
                                                           "GDB.x/*", "gdb.x/b.exp", "\\gdb*"}),
                         .checks = sys::Strings(draw.below(2), draw_name(draw)),
                         .pattern = draw.below(2) == 0 ? "" : draw_pattern(draw),
                         .kinds = {draw.one_of<Kind>({Kind::wrong, Kind::wrong, Kind::crash})},
                         .cause = draw.below(2) == 0 ? "" : draw_pattern(draw),
                         .when = {.toolchain = draw.one_of<std::string>({"", "gcc", "llvm"})}});
    }
    const judge::Matcher matcher(run);
    for (int i = 0; i < 8; ++i) {
      model::Failure failure{.cause = draw_name(draw), .detail = draw_name(draw)};
      if (draw.below(4) > 0) failure.check = draw_name(draw);
      judge::Matcher::List all;
      for (const auto& entry : entries) {
        if (covers(entry, kFile, failure)) all.push_back(&entry);
      }
      std::stable_partition(all.begin(), all.end(), [](auto* entry) { return entry->file == kFile; });
      if (matcher.all_covering(matcher.applying_to({kFile, "gcc"}), failure) != all) return false;
    }
    return true;
  }));
}

TEST(MatcherIndex, TriesOnlyThePatternsThatMayFit) {
  std::vector<judge::TextIndex::Item> items;
  for (size_t i = 100; i < 200; ++i) {
    const judge::Regex regex(fmt::format(R"(^a long shared start \d+ v{}(\s|$))", i));
    for (const auto& clue : regex.clues()) items.push_back({i, clue});
  }
  EXPECT_THAT(judge::TextIndex(items).candidates("a long shared start 7 v123"), testing::ElementsAre(123));
}

std::string near_miss(const Expectation& entry, const std::string& name, const sys::Strings& missing = {}) {
  model::Run run = support::run_of({support::attempt_of({"FAIL: " + name})});
  run.expectations = {{.name = "team", .entries = {{.file = "gdb.x/other.exp"}, entry}}};
  run.missing_files = missing;
  return judge::judged(run).judgement.jobs.at(0).failures.at(0).near_miss;
}

TEST(NearMiss, SaysWhatDiffers) {
  EXPECT_EQ(near_miss({.file = kFile, .checks = {"print x"}}, "print x (timeout)"),
            "Entry 2 of the list team nearly matches, but it covers the kind wrong and not timeout.");
  for (const auto& [entry, difference] : std::vector<std::pair<Expectation, std::string>>{
           {{.file = kFile, .checks = {"print x "}},
            R"("print x " and not "print x", which differs in spaces)"},
           {{.file = kFile, .checks = {"print\xC2\xA0x"}},
            R"("print<U+00A0>x" and not "print x", which differs in a non-breaking)"},
           {{.file = "*", .checks = {"Print X"}}, "letter case"},
           {{.file = kFile, .checks = {"FAIL: gdb.x/a.exp: print x"}}, R"(the check "FAIL: )"},
           {{.file = "gdb.x/A.exp"}, R"(the file "gdb.x/A.exp")"},
           {{.file = "gdb/testsuite/gdb.x/a"}, "the file"},
           {{.file = kFile, .pattern = "^PRINT"}, "its pattern"},
           {{.file = kFile, .cause = "CFA"}, R"(its cause "CFA")"},
           {{.file = kFile, .expect = model::Expect::unsupported}, "allows a skip"},
           {{.file = kFile, .when = {.toolchain = "llvm"}},
            R"(the toolchain "llvm", and this job has "gcc")"},
           {{.file = kFile, .when = {.labels = {{"os", "rhel"}}}},
            R"(label os "rhel", and this job has none)"},
           {{.file = kFile, .checks = {"PRINT x"}, .when = {.board = "hip"}},
            "case; and it is for the board"}}) {
    EXPECT_THAT(near_miss(entry, "print x"), HasSubstr(difference));
  }
  EXPECT_THAT(near_miss({.file = "gdb.x/old.exp", .checks = {"x"}}, "x", {"gdb.x/old.exp"}),
              HasSubstr("old.exp"));
}

TEST(NearMiss, OnlyAnEntryForTheWholeFileCoversAFailureWithNoCheck) {
  model::Run run = support::run_of({support::attempt_of({"ERROR: no port"})});
  run.expectations = {{.entries = {{.file = kFile, .checks = {"no port"}, .kinds = {Kind::error}}}}};
  EXPECT_THAT(judge::judged(run).judgement.jobs.at(0).failures.at(0).near_miss,
              HasSubstr("it names checks, and this failure has none"));
}

TEST(NearMiss, SaysNothingOfWhatMatchesOrIsFar) {
  for (const auto& entry :
       std::vector<Expectation>{{.file = kFile, .checks = {"print x"}},
                                {.file = kFile, .checks = {"print y"}},
                                {.file = "gdb.x/b.exp", .checks = {"print x"}},
                                {.file = kFile, .kinds = {Kind::build}, .when = {.toolchain = "llvm"}}}) {
    EXPECT_THAT(near_miss(entry, "print x"), IsEmpty());
  }
}

TEST(NearMiss, AStraySpaceIsNeverSilent) {
  EXPECT_TRUE(support::always([](const support::Draw& draw) {
    const std::string name = "p" + draw_text(draw, {"x", " y", "(1)", "'", "-", "*"}, 5);
    std::string listed = name;
    listed.insert(draw.below(static_cast<int>(name.size()) + 1),
                  draw.one_of<std::string>({" ", "\t", "\xC2\xA0", "\xE2\x80\x8B"}));
    return sys::contains(near_miss({.file = kFile, .checks = {listed}}, name), "space");
  }));
}

bool excuses(const std::string& list, xfail::Dialect dialect, const std::string& line,
             const std::string& file = kFile) {
  model::Run run = support::run_of({support::attempt_of({line}, {file, "gcc"})});
  run.expectations = {{.entries = xfail::read_foreign_list(list, "list", dialect).entries}};
  return judge::judge(run).jobs.at(0).status == model::Status::expected;
}

TEST(Dialect, APrefixBeginsWithAWholeWord) {
  const auto is_excused = [](const char* line) {
    return excuses("FAIL: d/x.c\nUNRESOLVED: d/y.c   -O2\nFAIL: gdb.x/a.exp: m=1", xfail::Dialect::prefix,
                   line);
  };
  for (const char* line :
       {"FAIL: d/x.c", "FAIL: d/x.c run (timeout)", "FAIL: d/y.c   -O2 -g", "FAIL: gdb.x/a.exp: m=1: go"})
    EXPECT_TRUE(is_excused(line)) << line;
  for (const char* line :
       {"FAIL: d/x.cc", "FAIL: d/xxc", "FAIL: e/d/x.c", "FAIL: d/y.c   -O3", "FAIL: gdb.x/a.exp: m=2"})
    EXPECT_FALSE(is_excused(line)) << line;
}

TEST(Dialect, ARegularExpressionKeepsItsFileAndKind) {
  const std::string list = R"(FAIL: gdb\.x/.*\.exp: m=.*: wait \(timeout\))";
  EXPECT_TRUE(excuses(list, xfail::Dialect::regex, "FAIL: m=1: wait (timeout)"));
  EXPECT_FALSE(excuses(list, xfail::Dialect::regex, "FAIL: m=1: wait"));
  EXPECT_FALSE(excuses(list, xfail::Dialect::regex, "FAIL: m=1: wait more (timeout)"));
  EXPECT_FALSE(excuses(list, xfail::Dialect::regex, "FAIL: m=1: wait (timeout)", "gdb.y/a.exp"));
  EXPECT_TRUE(excuses("FAIL: gdb.x/a.exp:", xfail::Dialect::regex, "FAIL: any (eof)"));
  EXPECT_THAT(
      support::error_of([] { excuses("FAIL: gdb.x/(a|b).exp: x", xfail::Dialect::regex, "FAIL: x"); }),
      HasSubstr("line 1: the file"));
}

TEST(Dialect, BuildbotListsAnyOutcomeAndNumbersRepeats) {
  EXPECT_TRUE(excuses("PASS: gdb.x/a.exp: step <<2>>", xfail::Dialect::buildbot, "FAIL: step"));
}

TEST(Dialect, ALineThatIsPlainlyNoExactNameAsksForOne) {
  for (const auto& [line, dialect] : {std::pair{"FAIL: gcc.dg/x.c", "prefix"},
                                      {R"(FAIL: a.exp: x \(timeout\))", "regex"},
                                      {"FAIL: a.exp: x <<2>>", "buildbot"}}) {
    EXPECT_THAT(support::error_of([line = line] { xfail::read_foreign_list(line, "f"); }),
                HasSubstr(fmt::format("--dialect {}", dialect)));
    EXPECT_EQ(xfail::read_foreign_list(line, "f", xfail::Dialect::exact).entries.size(), 1);
  }
  EXPECT_THAT(xfail::read_foreign_list("FAIL: a.exp: x.*", "f").remarks,
              testing::ElementsAre(HasSubstr("exact names")));
}

TEST(RepeatedKeys, AreRefusedAtTheirLine) {
  EXPECT_TRUE(support::always([](const support::Draw& draw) {
    const int keys = 1 + draw.below(80);
    std::string text = R"([{"k0": {"k0": 1}}, {)";
    for (int i = 0; i < keys; ++i) text += fmt::format("\"k{}\": {{\"k0\": [{{}}]}},\n", i);
    const int repeated = draw.below(keys);
    const std::string error =
        support::error_of([&] { codec::parse(fmt::format("{}\"\\u006b{}\"\n: 1}}]", text, repeated), "f"); });
    return codec::parse(text + R"("last": 1}])", "f") == codec::Json::parse(text + R"("last": 1}])") &&
           error.starts_with(fmt::format("f repeats the key \"k{}\" at line {};", repeated, keys + 1));
  }));
}

}  // namespace
