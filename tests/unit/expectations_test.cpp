#include "codec/expectation_text.h"
#include "judge/matcher.h"
#include "judge/patterns.h"
#include "judge/verdict.h"
#include "judge/version.h"
#include "repro/inert.h"
#include "repro/replay.h"
#include "repro/reproduction.h"
#include "support.h"
#include "xfail/acceptance.h"
#include "xfail/list_exchange.h"

namespace {

using model::Expectation;
using model::Kind;
using testing::ElementsAre;
using testing::HasSubstr;

const std::string kFile = "gdb.x/a.exp";

model::ExpectationList read_entry(const std::string& entry) {
  auto list = codec::decode_expectations(R"({"format": 1, "expected": [)" + entry + "]}", "f.json", "f");
  judge::validate(list, "f.json");
  return list;
}

bool covers(const Expectation& entry, const model::Failure& failure, model::Run run = {}) {
  run.expectations = {{.entries = {entry}}};
  const judge::Matcher matcher(run);
  return matcher.covering(matcher.applying_to({kFile, "llvm"}), failure) != nullptr;
}

TEST(ExpectationText, NamesEachMistake) {
  for (const auto& [entry, message] : std::map<std::string, std::string>{
           {R"({"file": "a", "check": ["x"]})", R"(entry 1: unknown key "check")"},
           {R"({"file": "a", "checks": "x"})", "must be of type array"},
           {R"({"file": "a", "checks": []})", "is empty"},
           {R"({"file": "a", "kinds": ["odd"]})", "none of wrong"},
           {R"({"file": "a", "when": {"os": "x"}})", R"(unknown key "os")"},
           {R"({"file": "a", "when": {"compiler": "old"}})", "not a version range"},
           {R"({"file": "a", "cause": "("})", "not a regular expression"},
           {R"({"file": "a", "expires": "2027-02-30"})", "YYYY-MM-DD"},
           {R"({"file": "a", "expect": "skip", "pattern": "x"})", "whole file"},
           {R"({"reason": "r"})", R"(no "file")"}}) {
    EXPECT_THAT(support::error_of([&entry = entry] { read_entry(entry); }), HasSubstr(message));
  }
}

TEST(ExpectationText, TakesWhatPeopleType) {
  EXPECT_THAT(
      read_entry(R"({"file": " .\\gdb.x\\a.exp ", "kinds": ["Crash"], "expect": "FLAKY"})").entries,
      ElementsAre(Expectation{.file = kFile, .kinds = {Kind::crash}, .expect = model::Expect::flaky}));
}

TEST(ExpectationText, TrimsConditions) {
  EXPECT_EQ(read_entry(R"({"file": "a", "when": {"toolchain": " llvm "}})").entries.at(0).when.toolchain,
            "llvm");
}

TEST(ExpectationText, AnyBytesComeBack) {
  EXPECT_TRUE(support::always([](const support::Draw& draw) {
    const xfail::Entries entries = {{.file = kFile,
                                     .checks = {draw.bytes()},
                                     .when = {.labels = {{draw.bytes(), draw.bytes()}}},
                                     .reason = draw.bytes()}};
    return codec::decode_expectations(codec::encode_expectations({.entries = entries}), "", "").entries ==
           entries;
  }));
}

TEST(Version, SkipsThePackagersOwn) {
  EXPECT_EQ(judge::version_in("GNU gdb (rocm-rel-6.4-47) 15.2"), "15.2");
  EXPECT_EQ(judge::version_in("Debian clang version 14.0.6"), "14.0.6");
  EXPECT_EQ(judge::version_in("no number"), "");
}

TEST(Version, ComparesAsManyPartsAsTheRangeHas) {
  for (const char* range : {"16", "16.*", "<=16", ">16.2", ">=9, <17", "!=15"})
    EXPECT_TRUE(judge::in_range("16.3", range)) << range;
  for (const char* range : {">16", "<16", "16.30", "!=16", ">=9, <16"})
    EXPECT_FALSE(judge::in_range("16.3", range)) << range;
  EXPECT_FALSE(judge::in_range("", "<17"));
}

TEST(Matcher, NamesAreExactAndKindsAreNarrow) {
  const Expectation entry{.file = "gdb.x/*", .checks = {"print *p[0] (timeout)"}};
  EXPECT_TRUE(covers(entry, {.check = "print *p[0]"}));
  EXPECT_FALSE(covers(entry, {.check = "print xp0"}));
  EXPECT_FALSE(covers(entry, {.kind = Kind::crash, .check = "print *p[0]"}));
  EXPECT_FALSE(covers({.file = kFile, .pattern = ".*", .kinds = {Kind::error}}, {.kind = Kind::error}));
  EXPECT_TRUE(covers({.file = kFile, .cause = "CFA"}, {.check = "bt", .detail = "no CFA rule"}));
  EXPECT_FALSE(covers({.file = kFile, .cause = "CFA"}, {.check = "CFA"}));
}

TEST(Matcher, EveryConditionMustHold) {
  const model::Run run{
      .labels = {{"branch", "main"}, {"os", "debian"}},
      .environment = {.debugger_version = "GNU gdb 16.3",
                      .gpus = {{.target = "gfx90a"}, {.target = "gfx1030"}}},
      .settings = {.toolchains = {{.name = "llvm", .version = "clang 14.0.6"}}, .cflags = "-O2"}};
  const auto holds = [&](const model::When& when) {
    return covers({.file = kFile, .when = when}, {.check = "x"}, run);
  };
  EXPECT_TRUE(holds({"LLVM", "unix", "*-O2*", "check", "gfx10*", "main", "<17", "16", {{"os", "deb*"}}}));
  for (const auto& when : std::vector<model::When>{{.toolchain = "gcc"},
                                                   {.board = "hip"},
                                                   {.flags = "-O3"},
                                                   {.check_type = "check-read1"},
                                                   {.gpu = "gfx11*"},
                                                   {.branch = "next"},
                                                   {.compiler = ">14"},
                                                   {.debugger = "<16"},
                                                   {.labels = {{"arch", "x86"}}}}) {
    EXPECT_FALSE(holds(when));
  }
}

TEST(Acceptance, APatternFitsItsOwnText) {
  EXPECT_TRUE(support::always([](const support::Draw& draw) {
    std::string cause;
    for (int i = draw.below(8); i > 0; --i)
      cause +=
          draw.one_of<std::string>({draw.bytes(), "/a/b", "../", "<suite>/x", " ", "12", "0x1f", "(", "…"});
    return covers({.file = kFile, .cause = judge::pattern_for(cause)}, {.cause = cause, .detail = "other"});
  }));
}

TEST(Acceptance, APatternLeavesOutWhatChanges) {
  EXPECT_EQ(judge::pattern_for("../../gdb/dwarf2/frame.c:1077: internal-error: f(x) at 0x7f00, a/b"),
            R"(^\S*/frame\.c:\d+: internal-error: f\(x\) at 0x[0-9a-fA-F]+, a/b$)");
}

TEST(Acceptance, NoJobIsLeftFailed) {
  EXPECT_TRUE(support::always([](const support::Draw& draw) {
    std::vector<model::Attempt> attempts;
    for (int i = draw.below(4); i >= 0; --i) {
      sys::Strings lines;
      for (int j = draw.below(5); j > 0; --j) {
        lines.push_back(
            draw.one_of<std::string>({"PASS: ", "FAIL: ", "UNRESOLVED: ", "ERROR: ", "UNTESTED: "}) +
            draw.one_of<std::string>(
                {"a", "a (timeout)", "pid 1", "pid 2", "b (GDB internal error)", draw.bytes()}));
      }
      if (draw.below(4) == 0) lines.emplace_back("killed");
      attempts.push_back(support::attempt_of(lines));
    }
    model::Run run = support::run_of(attempts);
    run.expectations = {{.entries = xfail::entries_accepting(run, {})}};
    return judge::judge(run).jobs[0].status != model::Status::failed;
  }));
}

TEST(FailLines, EachEntryCoversItsLine) {
  EXPECT_TRUE(support::always([](const support::Draw& draw) {
    const std::string line = fmt::format("FAIL: {}: x{}x{}", kFile, sys::replace_all(draw.bytes(), "\n", ""),
                                         draw.one_of<std::string>({"", " (timeout)", " (eof)"}));
    return covers(xfail::read_foreign_list(line, "").entries.at(0),
                  support::attempt_of({line}).failures.at(0));
  }));
}

TEST(FailLines, NamesWhatItCannotRead) {
  const auto error_in = [](const char* text) {
    return support::error_of([&] { xfail::read_foreign_list(text, "f"); });
  };
  EXPECT_THAT(error_in("FAIL: a\rFAIL: b\r"), HasSubstr("CR alone"));
  EXPECT_THAT(error_in("FAIL: a\n@import b"), HasSubstr("f: line 2: it is neither @include"));
  EXPECT_THAT(error_in("expire=soon | FAIL: a"), HasSubstr("YYYYMMDD"));
  EXPECT_THAT(error_in("PASS: a"), HasSubstr("has no line"));
}

TEST(Inert, NothingThatNamesAProgramOrFile) {
  for (const char* flag : {"-O3", "-flto", "-gdwarf-4", "-m32", "--offload-arch=gfx90a:xnack+"})
    EXPECT_TRUE(repro::is_inert_compiler_flag(flag)) << flag;
  for (const char* flag : {"-fplugin=x", "-B.", "@file", "-specs=x", "-Wl,-x", "-include", "-Dputs=system",
                           "-O2\n", "-O2;x", "-fuse-ld=x", "-flto=jobserver", ""})
    EXPECT_FALSE(repro::is_inert_compiler_flag(flag)) << flag;
  EXPECT_TRUE(repro::is_inert_variable("ASAN_OPTIONS", "detect_leaks=0:halt_on_error=1"));
  EXPECT_FALSE(repro::is_inert_variable("ASAN_OPTIONS", "detect_leaks=0:log_path=x"));
  EXPECT_FALSE(repro::is_inert_variable("HSA_TOOLS_LIB", "1"));
  EXPECT_FALSE(repro::is_inert_variable("LANG", "../x"));
  EXPECT_TRUE(repro::is_inert_board("unix/-m32/-O2"));
  EXPECT_FALSE(repro::is_inert_board("../x"));
  for (const char* file : {"../a.exp", "/a/b.exp", "gdb.x/../../a.exp", "-x/a.exp", "GDB=x/a.exp"})
    EXPECT_FALSE(repro::is_inert_test_file(file)) << file;
}

TEST(Bisect, TriesFollowTheFlakeRate) {
  const auto tries = [](trends::Rate attempts, trends::Rate history) {
    return repro::tries_needed(repro::chance_of_failure(attempts, history));
  };
  EXPECT_EQ(tries({2, 2}, {0, 50}), 1);
  EXPECT_EQ(tries({1, 2}, {}), 7);
  EXPECT_EQ(tries({1, 2}, {1, 1}), 7);
  EXPECT_EQ(tries({1, 2}, {10, 100}), 44);
  EXPECT_EQ(tries({4, 4}, {10, 100}), 1);
  EXPECT_EQ(tries({1, 2}, {1, 1000}), repro::kMostTries);
}

repro::Replay replay_of(const sys::Strings& commands) {
  using Type = dejagnu::Record::Type;
  std::vector<dejagnu::Record> records = {{Type::debugger, "gdb -nx"}};
  for (const auto& command : commands) records.push_back({Type::command, command + "\n"});
  records.insert(records.end(), {{Type::answer, "y\n"}, {Type::line, "FAIL: x"}, {Type::command, "later\n"}});
  return repro::plan_replay(records, 0, repro::ReplayEnd::check);
}

TEST(Replay, EndsBeforeTheFailingCommand) {
  const auto replay = replay_of({"target remote | server", "print attach", "kill"});
  EXPECT_THAT(replay.inputs, ElementsAre("target remote | server\n", "print attach\n"));
  EXPECT_EQ(replay.failing, "kill");
}

TEST(Replay, StopsAtWhatIsNoLongerTheTests) {
  for (const std::string command :
       {"attach 123", "12-target-attach 123", "target extended-remote :2345", "-target-select remote :2345",
        "shell kill -9 1234", "new-ui mi /dev/pts/3", R"(interpreter-exec console "attach 1")"}) {
    EXPECT_THAT(replay_of({"print 1", command, "bt"}).withheld, ElementsAre(command + "\n", "bt\n"));
  }
}

}  // namespace
