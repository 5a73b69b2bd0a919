#include "dejagnu/dialogue.h"

#include <string>
#include <vector>

#include "dejagnu/log_file.h"
#include "dejagnu/reading.h"
#include "judge/verdict.h"
#include "support.h"

namespace {

using support::Draw;

model::Attempt imported(const std::vector<std::string_view>& messages, const std::string& log) {
  model::Attempt attempt;
  dejagnu::read_records(dejagnu::records_of(messages, log), log, {}, attempt);
  return attempt;
}

TEST(Dialogue, KeepsTheDebuggersLinesAndTheirOffsets) {
  EXPECT_TRUE(support::always([](const Draw& draw) {
    const sys::Strings chatter = {
        "", "a remark\n", "Expecting: ^(-a[\r\n]+)?(b\nc[\r\n]+[(]gdb[)] \r\n[ ]*)\n",
        "mi_expect_stop: expecting: \\*stopped,[^\n]*\r\n[(]gdb[)] \r\n$\n", "got *stopped\r\n(gdb) \r\n\n"};
    const sys::Strings said = {"(gdb) ", "(gdb) \r\n", "^done\r\n", "got 5\r\n(gdb) print 1\r\n", "\r\n"};
    std::string log = "(gdb) \r\n";
    std::string text = log;
    for (int n = draw.below(6); n > 0; --n) {
      const std::string line = draw.one_of(said) + "x\r\n";
      log += draw.one_of(chatter) + line;
      text += line;
    }
    const dejagnu::Dialogue dialogue(log);
    const auto offset = static_cast<size_t>(draw.below(static_cast<int>(text.size())));
    return dialogue.text() == text && log[dialogue.offset_in_log(offset)] == text[offset];
  }));
}

TEST(Dialogue, AnMiReplyGoesOnPastItsFirstPrompt) {
  const auto attempt = imported({"PASS: one", "FAIL: next"},
                                "PASS: one\n-exec-next\r\n^running\r\n(gdb) \r\n"
                                "mi_expect_stop: expecting: \\*stopped,[^\n]*\r\n[(]gdb[)] \r\n$\n"
                                "*stopped,line=\"7\"\r\n(gdb) \r\ngot *stopped,line=\"7\"\r\n(gdb) \r\n\n"
                                "FAIL: next\n");
  ASSERT_EQ(attempt.failures.size(), 1);
  EXPECT_EQ(attempt.failures[0].command, "-exec-next");
  EXPECT_EQ(attempt.failures[0].detail, "^running\n(gdb) \n*stopped,line=\"7\"");
  EXPECT_EQ(attempt.failures[0].log_line, 2);
}

TEST(Effects, AnImportedErrorHasItsExchangeAndFoldsOnlyTheNextCheck) {
  const auto attempt = imported({"ERROR: not deleted", "UNRESOLVED: a", "UNRESOLVED: b"},
                                "(gdb) info break\r\nNone.\r\n(gdb) ERROR: not deleted\nprint 1\r\n$1 = 1\r\n"
                                "(gdb) UNRESOLVED: a\nUNRESOLVED: b\n");
  ASSERT_EQ(attempt.failures.size(), 3);
  EXPECT_EQ(attempt.failures[0].command, "info break");
  EXPECT_EQ(attempt.failures[0].detail, "None.");
  EXPECT_TRUE(attempt.failures[1].is_effect);
  EXPECT_FALSE(attempt.failures[2].is_effect);
}

TEST(Effects, ANewRunEndsThoseOfAnExit) {
  const auto attempt =
      imported({"FAIL: a", "FAIL: b", "FAIL: c"},
               "(gdb) continue\r\n[Inferior 1 (process 7) exited normally]\r\n(gdb) FAIL: a\n"
               "bt\r\nNo stack.\r\n(gdb) FAIL: b\nrun\r\nStarting program: x\r\n"
               "(gdb) print y\r\nNo symbol \"y\" in current context.\r\n(gdb) FAIL: c\n");
  ASSERT_EQ(attempt.failures.size(), 3);
  EXPECT_TRUE(attempt.failures[1].is_effect);
  EXPECT_FALSE(attempt.failures[2].is_effect);
}

TEST(Effects, OneOfAnExpectedErrorStillFailsTheRunAndIsShown) {
  model::Run run = support::run_of({support::attempt_of({"ERROR: known", "UNRESOLVED: a"})});
  EXPECT_TRUE(judge::judge(run).jobs[0].failures[1].follows);
  run.expectations = {{.entries = {{.file = "gdb.x/a.exp", .kinds = {model::Kind::error}}}}};
  const auto judgement = judge::judge(run);
  EXPECT_FALSE(judgement.jobs[0].failures[0].unexpected());
  EXPECT_FALSE(judgement.jobs[0].failures[1].follows);
  EXPECT_TRUE(judgement.jobs[0].fails_run);
}

}  // namespace
