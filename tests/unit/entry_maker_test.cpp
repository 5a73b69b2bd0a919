#include <fmt/format.h>

#include "judge/verdict.h"
#include "support.h"
#include "xfail/acceptance.h"

namespace {

using model::Status;

model::Run run_with(const std::vector<sys::Strings>& attempts, const xfail::Entries& entries = {}) {
  std::vector<model::Attempt> all;
  all.reserve(attempts.size());
  for (const auto& lines : attempts) all.push_back(support::attempt_of(lines));
  model::Run run = support::run_of(all);
  run.expectations = {{.entries = entries}};
  return run;
}

xfail::Entries accepting(const std::vector<sys::Strings>& attempts) {
  return xfail::entries_accepting(run_with(attempts), {});
}

Status status_with(const xfail::Entries& entries, const sys::Strings& lines) {
  const model::Run run = run_with({lines}, entries);
  return judge::judge(run).jobs[0].status;
}

// Each has a gap for a number that is another in each run, and no two are the same failure.
const sys::Strings kFailures = {"ERROR: (probe{}.x) No such file or directory",
                                "ERROR: (probe{}.x) Permission denied",
                                "ERROR: process {} got signal 6",
                                "ERROR: process {} got signal 11",
                                "ERROR: nothing listens on localhost:{}",
                                "ERROR: /tmp/work{0}/a.c:{0}: no value at 0x{0}",
                                "ERROR: gave up after {} ms",
                                "ERROR: ",
                                "FAIL: attach to process {}",
                                "FAIL: attach to process {} (timeout)",
                                "FAIL: detach from process {}",
                                "FAIL: step 1",
                                "FAIL: step 2",
                                "FAIL: step 2 (GDB internal error)"};

TEST(EntryMaker, TheNextRunIsGreenAndNothingElseIsExcused) {
  EXPECT_TRUE(support::always([](const support::Draw& draw) {
    sys::Strings others = kFailures;
    sys::Strings chosen;
    for (int i = draw.below(4); i >= 0; --i) {
      chosen.push_back(draw.one_of(others));
      std::erase(others, chosen.back());
    }
    int id = draw.below(3'000'000);
    const auto a_run_of = [&](const sys::Strings& forms) {
      sys::Strings lines = {"PASS: start"};
      for (const auto& form : forms) lines.push_back(fmt::format(fmt::runtime(form), ++id));
      return lines;
    };
    std::vector<sys::Strings> attempts;
    for (int i = draw.below(3); i >= 0; --i) attempts.push_back(a_run_of(chosen));
    const xfail::Entries entries = accepting(attempts);
    sys::Strings worse = chosen;
    worse.push_back(draw.one_of(others));
    return status_with(entries, attempts[0]) == Status::expected &&
           status_with(entries, a_run_of(chosen)) == Status::expected &&
           status_with(entries, a_run_of(worse)) == Status::failed;
  }));
}

TEST(EntryMaker, AShortNumberIsLoosenedOnlyIfItChanged) {
  const sys::Strings three = {"PASS: a", "ERROR: lost 3 events"};
  EXPECT_EQ(status_with(accepting({three, three}), {"PASS: a", "ERROR: lost 9 events"}), Status::failed);
  EXPECT_EQ(status_with(accepting({three, {"PASS: a", "ERROR: lost 5 events"}}),
                        {"PASS: a", "ERROR: lost 9 events"}),
            Status::expected);
}

TEST(EntryMaker, AGuessedPatternReachesNoCheckThatPassed) {
  const auto entries = accepting({{"PASS: break at 0x401000", "FAIL: break at 0x401004"}});
  EXPECT_EQ(status_with(entries, {"PASS: break at 0x401000", "FAIL: break at 0x401004"}), Status::expected);
  EXPECT_EQ(status_with(entries, {"FAIL: break at 0x401000", "FAIL: break at 0x401004"}), Status::failed);
}

TEST(EntryMaker, ASharedNameIsToldApartByTheReply) {
  model::Run run = run_with({{"PASS: print x", "FAIL: print x"}});
  run.attempts[0].failures[0].cause = "$2 = <optimized out>";
  const auto entries = xfail::entries_accepting(run, {});
  run.expectations = {{.entries = entries}};
  EXPECT_EQ(judge::judge(run).jobs[0].status, Status::expected);
  run.attempts[0].failures[0].cause = "No frame selected.";
  EXPECT_EQ(judge::judge(run).jobs[0].status, Status::failed);
}

TEST(EntryMaker, AFileMayLookLikeAGlob) {
  model::Run run = support::run_of({support::attempt_of({"FAIL: a"}, {"gdb.x/a[1].exp", "gcc"})});
  run.expectations = {{.entries = xfail::entries_accepting(run, {})}};
  EXPECT_EQ(judge::judge(run).jobs[0].status, Status::expected);
}

}  // namespace
