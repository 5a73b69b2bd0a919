#include <gmock/gmock.h>

#include <algorithm>
#include <string>
#include <vector>

#include "dejagnu/merged_files.h"
#include "dejagnu/reading.h"
#include "dejagnu/sum_run.h"
#include "judge/diff.h"
#include "judge/verdict.h"
#include "support.h"
#include "sys/files.h"
#include "xfail/list_exchange.h"

namespace {

using model::Verdict;
using support::Draw;
using sys::Strings;
using testing::ElementsAre;

const std::string kFile = "gdb.x/a.exp";
const std::string kPath = "/s/testsuite/" + kFile;

std::string result(std::string_view outcome, std::string_view name) {
  return fmt::format("{}: {}: {}", outcome, kFile, name);
}

// What one test file does, as the messages of its .sum and what the log has before each.
struct Script {
  Strings messages;
  Strings output;

  void say(std::string message, std::string before = "") {
    messages.push_back(std::move(message));
    output.push_back(std::move(before));
  }
};

Script script_of(const Strings& messages) { return {messages, Strings(messages.size())}; }

Script any_script(const Draw& draw) {
  Script script;
  const auto name = [&] {
    return draw.one_of<std::string>({"step", "step", "bt", "print f (1)", "a\\n", "z"});
  };
  for (int n = 1 + draw.below(7); n > 0; --n) {
    switch (draw.below(9)) {
      case 0: script.say(result("FAIL", name()), "p\r\n$1 = 0\r\n(gdb) "); break;
      case 1: script.say(result("FAIL", name() + " (timeout)")); break;
      case 2:
        script.say(result("FAIL", name() + " (GDB internal error)"), "a.c:1: internal-error: no\r\n");
        break;
      case 3: script.say(result(draw.one_of<std::string>({"KFAIL", "XPASS", "UNSUPPORTED"}), name())); break;
      case 4:
        script.say("ERROR: GDB process no longer exists", "p\r\nFatal signal: Aborted\r\n");
        script.say(result("UNRESOLVED", name()));
        script.say("ERROR: Couldn't send p to GDB.");
        script.say(result("UNRESOLVED", name()));
        script.say(result("PASS", "restart"));
        break;
      case 5:
        script.say("ERROR: " + draw.one_of<std::string>({"No luck", "zero luck"}));
        script.say(result("UNRESOLVED", name()));
        break;
      default: script.say(result("PASS", name()));
    }
  }
  if (const int ending = draw.below(4); ending == 0) {
    script.say("ERROR: tcl error sourcing " + kPath + ".");
    script.say("ERROR: tcl error code NONE");
    script.say("ERROR: divide by zero\n    while executing\n\"expr 1/0\"");
    script.say(result("UNRESOLVED", "testcase '" + kPath + "' aborted due to Tcl error"));
  } else if (ending == 1) {
    script.say("gdb compile failed, a.c:1: error: no");
    script.say(result("UNTESTED", "failed to prepare"));
  }
  return script;
}

model::Run live_run(const Script& script, const std::string& board = "unix") {
  std::vector<dejagnu::Record> records;
  std::string log = "(gdb) ";
  for (size_t i = 0; i < script.messages.size(); ++i) {
    log += script.output[i];
    records.push_back({.text = script.messages[i], .log_offset = log.size()});
    log += script.messages[i] + "\n";
  }
  records.push_back({.type = dejagnu::Record::Type::end});
  model::Attempt attempt{.job = {kFile, "gcc", board}};
  dejagnu::read_records(records, log, {{"/s/testsuite", "<suite>"}}, attempt);
  model::Run run = support::run_of({attempt});
  run.settings.suite = "/s/testsuite";
  return run;
}

struct Files {
  std::string sum;
  std::string log;
};

// With `sorted`, as dg-extract-results leaves them.
Files make_check(const Script& script, bool sorted, const std::string& board = "unix") {
  Files files;
  files.sum = files.log =
      fmt::format("\t\t=== gdb tests ===\nRunning target {}\nRunning {} ...\n", board, kPath);
  files.log += "(gdb) ";
  model::Tally<model::Outcome> counts;
  for (size_t i = 0; i < script.messages.size(); ++i) {
    files.log += script.output[i] + script.messages[i] + "\n";
    if (const auto line = dejagnu::parse_result(script.messages[i])) ++counts[line->outcome];
  }
  Strings lines = script.messages;
  if (sorted) {
    std::erase_if(lines, [](const std::string& line) { return line.starts_with("gdb compile"); });
    for (auto& line : lines) line = line.substr(0, line.find('\n'));
    std::ranges::stable_sort(lines, {}, [](const std::string& line) { return line.substr(line.find(':')); });
  }
  std::string summary = "\n\t\t=== gdb Summary ===\n\n";
  for (const auto outcome : model::all_of<model::Outcome>())
    summary += fmt::format("# of {}\t{}\n", dejagnu::summary_words(outcome), counts[outcome]);
  files.sum += sys::join(lines, "\n") + "\n" + summary;
  files.log += "testcase " + kPath + " completed in 1 seconds\n" + summary;
  return files;
}

model::Run read(const Files& files, bool with_log = false) {
  return dejagnu::read_sum(files.sum, with_log ? files.log : "", "").value().run;
}

std::string own_sum(const model::Run& run) {
  const sys::TempDir directory;
  dejagnu::write_merged_files(run, judge::judge(run), directory.path());
  return sys::read_file(directory.path() / "gcc/gdb.sum");
}

// "broken x!", where the mark means a regression.
Strings changes(const model::Run& before, const model::Run& after) {
  const auto one = judge::judged(before);
  const auto other = judge::judged(after);
  Strings words;
  for (const auto& change : judge::diff({&one}, {&other}).differences) {
    words.push_back(fmt::format("{} {}{}", model::name_of(change.change), change.check.value_or(change.cause),
                                change.regression ? "!" : ""));
  }
  return words;
}

bool has_nothing_new(model::Run run, const model::Run& baseline) {
  run.policy.fail_on = model::FailOn::fresh;
  run.baseline = {baseline.attempts[0]};
  run.baseline[0].job = run.attempts[0].job;
  const auto judged = judge::judged(std::move(run));
  return !judged.judgement.jobs[0].fails_run && judged.judgement.jobs[0].lost_passes == 0;
}

bool is_excused(model::Run run, const std::string& list) {
  if (run.attempts[0].failures.empty()) return true;
  run.expectations = {{.entries = xfail::read_foreign_list(list, "list").entries}};
  return judge::judge(run).jobs[0].status == model::Status::expected;
}

std::string failure_lines(const std::string& sum) {
  std::string list;
  for (const auto line : sys::lines(sum)) {
    if (line.starts_with("FAIL:") || line.starts_with("UNRESOLVED:") || line.starts_with("ERROR:"))
      list += fmt::format("{}\n", line);
  }
  return list;
}

TEST(RoundTrip, ARunIsReadBackFromItsOwnSum) {
  EXPECT_TRUE(support::always([](const Draw& draw) {
    Script script = any_script(draw);
    script.say(result(draw.one_of<std::string>({"PASS", "FAIL"}), draw.bytes()));
    model::Run run = live_run(script);
    model::Attempt& attempt = run.attempts[0];
    const auto kind = static_cast<model::Kind>(draw.below(model::kCountOf<model::Kind>));
    attempt.failures.push_back({.kind = kind,
                                .position = static_cast<int>(attempt.checks.size()),
                                .cause = "x" + draw.bytes() + "x"});
    attempt.notes = {"WARNING: Newline in test name"};
    attempt.complete = kind != model::Kind::unfinished;
    const model::Run back = read({own_sum(run)});
    for (auto& failure : attempt.failures) {
      failure.command = failure.detail = "";
      failure.log_line = 0;
      failure.is_effect = false;
    }
    const model::Attempt& got = back.attempts.at(0);
    return got.checks == attempt.checks && got.failures == attempt.failures &&
           got.complete == attempt.complete && back.gaps.empty();
  }));
}

TEST(RoundTrip, AJobThatWasNotRunComesBackAsSuch) {
  model::Run run = support::run_of({support::attempt_of({"PASS: a"})});
  run.plan.push_back({.key = {"gdb.x/b.exp", "gcc"}, .why_unrun = "no time"});
  run.plan.push_back({.key = {"gdb.x/c.exp", "gcc"}, .left_out = "no GPU"});
  const auto back = judge::judged(read({own_sum(run)}));
  EXPECT_EQ(back.judgement.jobs.at(1).status, model::Status::not_run);
  EXPECT_EQ(back.judgement.jobs.at(2).reason, "no GPU");
  EXPECT_EQ(back.judgement.verdict, Verdict::incomplete);
}

TEST(RoundTrip, AnyTwoAccountsOfTheSameResultsAgree) {
  EXPECT_TRUE(support::always([](const Draw& draw) {
    const Script script = any_script(draw);
    const auto account = [&] {
      const int which = draw.below(6);
      const model::Run live = live_run(script, "unix/-O1");
      if (which < 2) return which == 0 ? live : read({own_sum(live)});
      return read(make_check(script, which < 4, "unix//-O1"), which % 2 == 0);
    };
    const model::Run one = account();
    const model::Run other = account();
    return one.plan[0].key.board == other.plan[0].key.board && changes(one, other).empty() &&
           has_nothing_new(other, one);
  }));
}

TEST(RoundTrip, NoAccountHidesAPassThatNowFails) {
  EXPECT_TRUE(support::always([](const Draw& draw) {
    Script before = any_script(draw);
    before.messages.insert(before.messages.begin(), result("PASS", "step"));
    before.output.emplace_back();
    Script after = before;
    after.messages[0] =
        result("FAIL", draw.one_of<std::string>({"step", "step (timeout)", "step (too far)"}));
    const auto account = [&](const Script& script) {
      const int which = draw.below(5);
      return which == 4 ? live_run(script) : read(make_check(script, which < 2), which % 2 == 0);
    };
    const model::Run old = account(before);
    const model::Run now = account(after);
    return std::ranges::any_of(changes(old, now), [](auto& word) { return word.ends_with('!'); }) &&
           !has_nothing_new(now, old);
  }));
}

TEST(RoundTrip, ASumExcusesNothingThatItCouldNotHaveShown) {
  const Script script = script_of({result("PASS", "a")});
  for (const auto kind : {model::Kind::sanitizer, model::Kind::unfinished, model::Kind::crash}) {
    model::Run run = live_run(script);
    run.attempts[0].failures.push_back({.kind = kind, .position = 1, .cause = "new"});
    EXPECT_THAT(changes(read(make_check(script, true)), run), ElementsAre("broken new!"));
  }
}

TEST(RoundTrip, SortingKeepsOnlyTheFirstLineOfAName) {
  const Script script = script_of({result("PASS", "z"), result("FAIL", "two\nlines (timeout)")});
  const Files files = make_check(script, true);
  EXPECT_THAT(changes(read(files), live_run(script)), ElementsAre());
  EXPECT_THAT(changes(live_run(script), read(files, true)), ElementsAre());
  const model::Run run = live_run(script_of({result("FAIL", "two\nlines")}));
  EXPECT_TRUE(is_excused(run, failure_lines(own_sum(run))));
  EXPECT_TRUE(is_excused(run, result("FAIL", "two")));
}

TEST(RoundTrip, ARunsFailureLinesExcuseIt) {
  EXPECT_TRUE(support::always([](const Draw& draw) {
    const Script script = any_script(draw);
    const model::Run run = live_run(script);
    const std::string own = own_sum(run);
    const std::string serial = make_check(script, false).sum;
    if (!is_excused(run, own) || !is_excused(run, failure_lines(own)) || !is_excused(run, serial))
      return false;
    // A compiler's complaint is in neither.
    const std::string sorted = make_check(script, true).sum;
    return sys::contains(serial, "compile failed") ||
           (is_excused(run, failure_lines(sorted)) && is_excused(run, sorted) &&
            is_excused(read({sorted}), sorted));
  }));
}

TEST(RoundTrip, AListedWrongValueDoesNotExcuseACrash) {
  const model::Run run = live_run(script_of({result("FAIL", "a (GDB internal error)")}));
  EXPECT_FALSE(is_excused(run, result("FAIL", "a")));
}

TEST(RoundTrip, ATestsOwnRemarkDoesNotSplitItsCheck) {
  const auto run = [](std::string_view outcome, std::string_view name) {
    return live_run(script_of({result(outcome, name)}));
  };
  EXPECT_THAT(changes(run("FAIL", "a (stopped at wrong place)"), run("PASS", "a")), ElementsAre("fixed a"));
  EXPECT_THAT(changes(run("FAIL", "a (too far)"), run("PASS", "a")), ElementsAre("fixed a"));
  EXPECT_THAT(changes(run("PASS", "a"), run("FAIL", "a (too far)")), ElementsAre("broken a!"));
  EXPECT_THAT(changes(run("FAIL", "a"), run("FAIL", "a (too far)")),
              testing::Contains(testing::EndsWith("!")));
  model::Run stored = run("FAIL", "a (no thread)");
  stored.attempts[0].failures[0].check = "a (no thread)";
  EXPECT_THAT(changes(stored, run("FAIL", "a (no thread)")), ElementsAre());
}

TEST(RoundTrip, ATabMayFollowTheOutcome) {
  const auto run =
      read({"\t\t=== acats tests ===\nFAIL:\ta2\n\t\t=== acats Summary ===\n# of unexpected failures\t1\n"});
  EXPECT_EQ(run.attempts.at(0).failures.at(0).check, "a2");
}

}  // namespace
