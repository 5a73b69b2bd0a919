#include "dejagnu/reading.h"

#include "dejagnu/log_text.h"
#include "dejagnu/sourcing.h"
#include "dejagnu/suite.h"
#include "judge/signature.h"
#include "support.h"

namespace {

using model::Kind;
using support::attempt_of;
using support::Draw;
using testing::ElementsAre;

std::vector<Kind> kinds_of(const sys::Strings& lines) {
  std::vector<Kind> kinds;
  for (const auto& failure : attempt_of(lines).failures) kinds.push_back(failure.kind);
  return kinds;
}

TEST(Check, RemarksAreNotPartOfItsIdentity) {
  EXPECT_EQ(model::bare_name("print f (timeout) (PRMS: gdb/1)"), "print f");
  EXPECT_EQ(model::bare_name("bt (GDB internal error)"), "bt");
  EXPECT_EQ(model::bare_name("print f (1)"), "print f (1)");
  EXPECT_EQ(model::bare_name("call wait(timeout)"), "call wait(timeout)");
  const auto attempt =
      attempt_of({"PASS: gdb.x/a.exp: same", "FAIL: gdb.x/a.exp: same (timeout)", "FAIL: gdb.x/a.exp:"});
  EXPECT_EQ(std::pair(*attempt.failures[0].check, attempt.failures[0].ordinal),
            std::pair(std::string("same"), 1));
  EXPECT_EQ(attempt.failures[1].check, "");
}

TEST(Reading, OnlyFailingOutcomesAndErrorsAreFailures) {
  EXPECT_THAT(kinds_of({"KFAIL: a (GDB internal error)", "XFAIL: b (timeout)", "XPASS: c", "WARNING: d",
                        "DUPLICATE: e"}),
              ElementsAre());
  EXPECT_THAT(
      kinds_of({"FAIL: a", "FAIL: (timeout) b", "FAIL: c (GDB internal error)", "ERROR: d", "UNRESOLVED: e"}),
      ElementsAre(Kind::wrong, Kind::timeout, Kind::crash, Kind::error, Kind::wrong));
}

TEST(Reading, ADeadDebuggerIsACrashUntilSomethingPassesAgain) {
  EXPECT_THAT(kinds_of({"ERROR: GDB process no longer exists", "UNRESOLVED: a",
                        "ERROR: Couldn't send b to GDB.", "UNRESOLVED: b", "PASS: c", "FAIL: d"}),
              ElementsAre(Kind::crash, Kind::crash, Kind::wrong));
  EXPECT_THAT(kinds_of({"PASS: a", "ERROR: GDB process no longer exists"}), ElementsAre(Kind::crash));
}

TEST(Reading, AReportedCompileFailureCountsThoughTheFileGoesOn) {
  const std::string broken = "gdb compile failed, a.c:1: \x1b[31merror: \x1b[0mno";
  EXPECT_EQ(attempt_of({broken, "UNTESTED: a.exp"}).failures.at(0).cause, "a.c:1: error: no");
  EXPECT_THAT(kinds_of({broken}), ElementsAre(Kind::build));
  EXPECT_THAT(kinds_of({broken, "PASS: went on", "UNTESTED: unrelated"}), ElementsAre(Kind::build));
  EXPECT_THAT(kinds_of({broken, "XFAIL: this compiler is too old"}), ElementsAre());
  EXPECT_THAT(kinds_of({"gdb compile failed, a.c:1: error: #error Can't find a trap.", "UNTESTED: a"}),
              ElementsAre(Kind::build));
  EXPECT_THAT(
      kinds_of({"gdb compile failed, gcc: fatal error: cannot execute 'cc1obj': execvp", "UNSUPPORTED: a"}),
      ElementsAre());
  const auto absent = attempt_of(
      {"gdb compile failed, default_target_compile: Can't find /opt/flang.", "UNTESTED: failed to prepare"});
  EXPECT_THAT(absent.failures, ElementsAre());
  EXPECT_EQ(absent.missing_compiler, "flang");
}

TEST(Reading, AnyRecordsGiveFailuresThatFitTheChecks) {
  EXPECT_TRUE(support::always([](const Draw& draw) {
    const sys::Strings starts = {"PASS: ",
                                 "FAIL: ",
                                 "UNRESOLVED: testcase",
                                 "UNTESTED: ",
                                 "ERROR: ",
                                 "ERROR: tcl error sourcing ",
                                 "ERROR: GDB process no longer exists",
                                 "gdb compile failed, ",
                                 "Running ",
                                 ""};
    std::vector<dejagnu::Record> records;
    const std::string log = draw.bytes() + "\n(gdb) " + draw.bytes() + "\n(gdb) ";
    for (int n = draw.below(8); n > 0; --n) {
      records.push_back(
          {.text = draw.one_of(starts) + draw.bytes(), .log_offset = static_cast<size_t>(draw.below(60))});
    }
    model::Attempt attempt;
    dejagnu::read_records(records, log, {}, attempt);
    const bool any_failing = std::any_of(attempt.checks.begin(), attempt.checks.end(),
                                         [](auto& one) { return is_failing(one.outcome); });
    return !attempt.complete && !(any_failing && attempt.failures.empty()) &&
           std::all_of(attempt.failures.begin(), attempt.failures.end(), [&](const model::Failure& failure) {
             return !failure.check ||
                    *failure.check == model::bare_name(attempt.checks.at(failure.position).name);
           });
  }));
}

TEST(Record, AnyTextSurvivesTheGluesEscapes) {
  EXPECT_TRUE(support::always([](const Draw& draw) {
    const std::string text = draw.bytes();
    std::string escaped = text;
    for (const auto& [from, to] : {std::pair{"\\", "\\\\"}, {"\n", "\\n"}, {"\r", "\\r"}, {"\t", "\\t"}}) {
      escaped = sys::replace_all(escaped, from, to);
    }
    const auto record = dejagnu::parse_record("line\t12\t" + escaped);
    return record && record->text == text && record->log_offset == 12;
  }));
}

TEST(LogText, TheLastExchangeIsTheOneThatFailed) {
  const auto exchange =
      dejagnu::last_exchange("break f\r\nBreakpoint 1\r\n(cuda-gdb) print x\r\n$1 = 2\r\n(cuda-gdb) ", "");
  EXPECT_EQ(exchange.command, "print x");
  EXPECT_EQ(exchange.reply, "$1 = 2");
}

TEST(Signature, MasksWhatDiffersBetweenRuns) {
  const auto crash = [](const char* cause) {
    return judge::signature_of({.kind = Kind::crash, .cause = cause});
  };
  EXPECT_EQ(crash("/build/a/gdb/frame.c:12: internal-error: at 0x7f01 in process 99"),
            "crash: frame.c:_: internal-error: at 0x_ in process _");
  EXPECT_EQ(crash("../../gdb/frame.c:1200: internal-error: x"), crash("/src/frame.c:7: internal-error: x"));
  EXPECT_NE(crash("frame.c:1: internal-error: x"), crash("frame.c:1: internal-error: y"));
  EXPECT_NE(judge::signature_of({.cause = "$1 = 0", .command = "print a"}),
            judge::signature_of({.cause = "$1 = 0", .command = "print b"}));
}

TEST(Sourcing, AComputedNameIsUnknown) {
  const auto literal =
      dejagnu::scan_sourcing("# see a.exp\nsource $srcdir/$subdir/b.exp.tcl\ngdb_test \"source $script\"\n");
  EXPECT_FALSE(literal.unknown);
  EXPECT_THAT(literal.names, testing::Each("b.exp.tcl"));
  EXPECT_TRUE(dejagnu::scan_sourcing("if {$x} { source $dir/$name.exp }").unknown);
  EXPECT_THAT(dejagnu::scan_sourcing("source /etc/site.tcl").names, testing::Contains("/etc/site.tcl"));
}

TEST(Suite, BoardsAreTakenOutOfTheArguments) {
  sys::Strings arguments = {"-v", "--target_board", "hip unix/{-m32,-m64}{,-g}", "A=1"};
  EXPECT_THAT(dejagnu::take_boards(arguments),
              ElementsAre("hip", "unix/-m32", "unix/-m32/-g", "unix/-m64", "unix/-m64/-g"));
  EXPECT_THAT(arguments, ElementsAre("-v", "A=1"));
}

}  // namespace
