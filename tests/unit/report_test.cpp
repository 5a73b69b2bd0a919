#include "judge/verdict.h"
#include "report/console.h"
#include "report/junit.h"
#include "report/markdown.h"
#include "support.h"

namespace {

using support::attempt_of;

TEST(ConsoleReport, Snapshot) {
  model::Run run =
      support::run_of({attempt_of({"PASS: a"}, {"gdb.x/a.exp", "gcc"}),
                       attempt_of({"FAIL: a (timeout)", "FAIL: b (timeout)"}, {"gdb.x/a.exp", "llvm"}),
                       attempt_of({"UNSUPPORTED: no device"}, {"gdb.x/b.exp", "gcc"})});
  run.id = "ID";
  EXPECT_EQ(report::console_report(judge::judged(run, "out"), {}), R"(
toolchain  verdict  passed  failed  flaky  expected  fixed  skipped  not-run  PASS  FAIL  UNSUPPORTED
gcc        pass          1       0      0         0      0        1        0     1     0            1
llvm       fail          0       1      0         0      0        0        0     0     2            0

FAILED timeout: a
  gdb.x/a.exp [llvm]
    timeout: a
        cause     the expected reply did not come in time
      and 1 failure after it
    log: out/llvm/unix/gdb.x/a/1/gdb.log
    repro: dejaroc repro out gdb.x/a.exp --toolchain llvm

Skipped
  1 job: no device
    gdb.x/b.exp [gcc]

Failing only under llvm
  gdb.x/a.exp

3 jobs in 0.0 s; run ID is in out
FAIL: 1 job failed
)");
}

TEST(CiReports, StayWithinTheirReadersLimitsWhen200000ChecksAllFail) {
  constexpr int kJobs = 2000;
  std::vector<model::Attempt> attempts;
  for (int job = 0; job < kJobs; ++job) {
    const std::string name = std::to_string(job) + std::string(150, '&');
    attempts.push_back(
        {.job = {fmt::format("gdb.x/{}.exp", job), "gcc"},
         .complete = true,
         .failures = std::vector(20, model::Failure{.check = name, .detail = std::string(2000, '&')}),
         .checks = std::vector(100, model::Check{model::Outcome::fail, "x"})});
  }
  const auto judged = judge::judged(support::run_of(std::move(attempts)));
  EXPECT_LT(report::junit_report(judged).size(), 30'000'000);
  EXPECT_LT(report::markdown_report(judged).size(), 1024 * 1024);
}

}  // namespace
