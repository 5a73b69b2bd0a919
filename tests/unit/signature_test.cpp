#include "judge/signature.h"

#include <array>

#include <fmt/format.h>

#include "judge/comparison.h"
#include "support.h"
#include "sys/text.h"

namespace {

using model::Kind;

model::Failure replying(const std::string& command, const std::string& reply, Kind kind = Kind::wrong) {
  return {
      .kind = kind, .check = "a check", .cause = sys::first_line(reply), .command = command, .detail = reply};
}

std::string signature(const std::string& command, const std::string& reply, Kind kind = Kind::wrong) {
  return judge::signature_of(replying(command, reply, kind));
}

TEST(Signature, ComesFromTheLineThatSaysWhatHappened) {
  for (const auto& [command, reply, wanted] : std::vector<std::array<std::string, 3>>{
           {"continue", "Continuing.\nNo errors here\n[Inferior 1 (process 7) exited normally]",
            "[Inferior _ (process _) exited normally]"},
           {"run", "Starting program: /a/b\n[Inferior 1 (process 7) exited with code 0177]",
            "[Inferior _ (process _) exited with code 0177]"},
           {"c", "Continuing.\n\nThread 2 \"a\" received signal SIGSEGV, Segmentation fault.\nf () at a.c:3",
            "Program received signal SIGSEGV, Segmentation fault."},
           {"c", "Continuing.\nNo errors here\n\nBreakpoint 2, f (n=31, p=0x7ffe10) at /s/a.c:3\n3\t  n++;",
            "Breakpoint _, f () at _.c:_"},
           {"c", "Continuing.\nWarning:\nCannot insert breakpoint 2.\nCommand aborted.",
            "Cannot insert breakpoint _."},
           {"break f", "Function \"f\" not defined.\nMake it pending? (y or [n]) n",
            "Function \"_\" not defined."},
           {"frob", "Undefined command: \"frob\".", "Undefined command: \"frob\"."},
           {"bt", "#0 a\n#1 b\n#2 c\n#3 d\n#4 e\n#5 f\nBacktrace stopped: no more",
            "Backtrace stopped: no more"},
           {"file <attempt>/outputs/x/y",
            "Reading symbols from y...\nwarning: bad index in <attempt>/outputs/x/y",
            "warning: bad index in _"},
           {"source a.py", "Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'k'",
            "KeyError: 'k'"},
           {"print s", "$4 = {a = 1, b = \x1b[2m<optimized out>\x1b[m}", "<optimized out>"},
           {"print n", "$4 = -1431655766", "print n => $_ = _"},
           {"next", "warning: Source file is more recent than executable.\n12\t  return n;",
            "next => return n;"},
           {"continue", "Continuing.", "continue"}})
    EXPECT_EQ(signature(command, reply), "wrong: " + wanted);
}

TEST(Signature, ReadsMiAsTheCommandLine) {
  EXPECT_EQ(signature("7-break-insert g", R"(7^error,msg="Function \"g\" not defined.\nMore.")"),
            signature("break f", R"(Function "f" not defined.)"));
  EXPECT_EQ(signature("-exec-continue", R"(^running
~"\nProgram"
~" received signal SIGABRT, Aborted.\n"
*stopped,reason="signal-received")"),
            signature("c", "Program received signal SIGABRT, Aborted."));
  EXPECT_EQ(signature("-exec-next",
                      R"(*stopped,reason="signal-received",signal-name="SIGABRT",signal-meaning="Aborted")"),
            signature("c", "Program received signal SIGABRT, Aborted."));
  EXPECT_EQ(signature("9-break-insert f",
                      "Expecting: ^(9-break[\n]+)\n9-break-insert f\n9^done,bkpt={n=\"1\",at=\"f\"}"),
            "wrong: -break-insert => ^done,bkpt={n,at}");
}

TEST(Signature, AnErrorGoesByTheMessageThatCausedIt) {
  model::Failure error{
      .kind = Kind::error, .cause = "not cleared", .command = "info x", .detail = "No x is set."};
  EXPECT_EQ(judge::signature_of(error), signature("show x", "No x is set."));
  // A baseline may lack the exchange.
  EXPECT_TRUE(judge::same_failure(error, {.kind = Kind::error, .cause = "not cleared"}));
  model::Failure other = error;
  other.cause = "not loaded";
  EXPECT_FALSE(judge::same_failure(error, other));
  error.detail = "$1 = 3";
  EXPECT_EQ(judge::signature_of(error), "error: not cleared");
}

TEST(Signature, ATimeoutLeavesOutHowFarTheReplyGot) {
  EXPECT_EQ(signature("continue", "Continuing.\n1\n2", Kind::timeout), "timeout: continue");
  EXPECT_EQ(signature("continue", "", Kind::timeout), "timeout: continue");
}

TEST(Signature, AMissingHeaderIsOneProblem) {
  const auto build = [](const char* cause) {
    return judge::signature_of({.kind = Kind::build, .cause = cause});
  };
  EXPECT_EQ(build("/s/a.c:1:2: fatal error: x.h: No such file"),
            build("/s/b.c:7:2: fatal error: x.h: No such file"));
  EXPECT_NE(build("/s/a.c:1:2: fatal error: x.h: No such file"),
            build("/s/a.c:1:2: fatal error: y.h: No such file"));
}

TEST(Signature, DependsOnTheEventAndNotOnTheRun) {
  const sys::Strings events = {"[Inferior 1 (process {}) exited normally]",
                               "[Inferior 1 (process {}) exited with code 01]",
                               "Program received signal SIGSEGV, Segmentation fault.\n0x{} in f ()",
                               "Program received signal SIGILL, Illegal instruction.\n0x{} in f ()",
                               "Breakpoint 2, f (n={}) at a.c:3",
                               "Cannot access memory at address 0x{}",
                               "Could not connect to localhost:{}"};
  EXPECT_TRUE(support::always([&](const support::Draw& draw) {
    const auto signature_with = [&](const std::string& event) {
      std::string reply;
      for (int i = draw.below(8); i > 0; --i) {
        reply +=
            draw.one_of<std::string>({"Continuing.\n", "\n", "[New Thread 0x7f01 (LWP {})]\n",
                                      "Starting program: /tmp/{}/a\n", "warning: {} things\n", "tick={}\n"});
        reply = fmt::format(fmt::runtime(reply), draw.below(99'999));
      }
      return signature(draw.one_of<std::string>({"run", "c"}),
                       reply + fmt::format(fmt::runtime(event), draw.below(99'999)));
    };
    const std::string one = draw.one_of(events);
    const std::string other = draw.one_of(events);
    return (signature_with(one) == signature_with(other)) == (one == other);
  }));
}

TEST(Signature, AnyReplyGivesOneShortLine) {
  EXPECT_TRUE(support::always([](const support::Draw& draw) {
    std::string reply;
    for (int i = draw.below(6); i > 0; --i)
      reply += draw.one_of<std::string>(
          {"\n", "~\"", "\"\n", "^error,msg=\"", "Expecting: ", "\\n", draw.bytes()});
    const std::string found = signature("x", reply);
    return found.starts_with("wrong: ") && found.size() < 260 && !sys::contains(found, "\n");
  }));
}

}  // namespace
