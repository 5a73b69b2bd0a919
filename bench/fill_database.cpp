// Stores made-up runs of 28,000 checks through the real judge and store, for the benchmarks:
//   fill_database FILE RUNS
// Runs are an hour apart and follow those that the file already has. Each has 350 files under gcc and llvm.
// Some files are flaky, some of those only under llvm or on one host; some break for a while when the
// debugger changes; every seventh run is a pull request's.

#include <random>

#include "judge/verdict.h"
#include "store/runs.h"
#include "store/sql.h"
#include "sys/clock.h"
#include "sys/hash.h"

namespace {

constexpr int kFiles = 350;
constexpr int kChecksPerFile = 40;
constexpr int kRunsPerDebugger = 50;
constexpr double kFirstStart = 1'790'000'000;

class Maker {
 public:
  Maker() {
    for (int file = 0; file < kFiles; ++file) {
      auto& checks = passing_.emplace_back();
      for (int i = 0; i < kChecksPerFile; ++i)
        checks.push_back(
            {model::Outcome::pass, fmt::format("frame {}: print value_{}.member[{}]", i / 4, file, i)});
    }
  }

  model::Run make(int number) {
    random_.seed(number);
    model::Run run = header(number);
    for (int file = 0; file < kFiles; ++file) {
      for (const auto& toolchain : run.settings.toolchains) {
        const model::JobKey job{fmt::format("gdb.{}/file-{:03}.exp", file % 5 == 0 ? "rocm" : "dwarf2", file),
                                toolchain.name};
        run.plan.push_back({job});
        const bool broken = is_broken(file, toolchain.name, number);
        const bool retried = broken || chance(flake_rate(file, toolchain.name, run.environment.host));
        add_attempt(run, job, file, 1, retried);
        if (retried) add_attempt(run, job, file, 2, broken);
      }
    }
    return run;
  }

 private:
  static model::Run header(int number) {
    model::Run run{.started = kFirstStart + number * 3600.0};
    const std::string commit = sys::hash(std::to_string(number));
    run.id = fmt::format("{}-{}", sys::utc_text(run.started, "%Y%m%d-%H%M%S"), commit.substr(24));
    run.labels = {{"branch", "main"}, {"commit", commit}};
    if (number % 7 == 3) {
      run.labels["branch"] = fmt::format("topic-{}", number / 21);
      run.labels["pull_request"] = std::to_string(100 + number / 21);
    }
    run.environment = {
        .host = fmt::format("node{}", number % 8),
        .system = "Linux 6.8 x86_64",
        .workers = 8,
        .debugger_version = fmt::format("GNU gdb 16.{}", number / kRunsPerDebugger),
        .debugger_hash = sys::hash(std::to_string(-number / kRunsPerDebugger)),
        .gpus = {{.id = "0", .target = number % 8 < 4 ? "gfx90a" : "gfx942", .driver = "6.8"}}};
    run.settings.toolchains = {{.name = "gcc", .version = "gcc 13.2"},
                               {.name = "llvm", .version = "clang 19.1"}};
    return run;
  }

  static bool is_broken(int file, const std::string& toolchain, int number) {
    const int debugger = number / kRunsPerDebugger;
    return (file % 100 == 7 && toolchain == "llvm") || (debugger % 2 == 1 && file % 117 == debugger % 117);
  }

  static double flake_rate(int file, const std::string& toolchain, const std::string& host) {
    if (file % 70 == 10) return 0.1;
    if (file % 70 == 20 && toolchain == "llvm") return 0.05;
    if (file % 70 == 30 && host == "node3") return 0.3;
    return 0.0005;
  }

  bool chance(double rate) { return std::bernoulli_distribution(rate)(random_); }

  void add_attempt(model::Run& run, const model::JobKey& job, int file, int number, bool fails) {
    const int place = static_cast<int>(run.attempts.size());
    const double seconds = static_cast<int>(200 + file * 5 + random_() % 400) / 1000.0;
    model::Attempt& attempt = run.attempts.emplace_back(model::Attempt{.job = job,
                                                                       .number = number,
                                                                       .complete = true,
                                                                       .host = run.environment.host,
                                                                       .worker = place % 8,
                                                                       .started = run.started + place * 0.3,
                                                                       .seconds = seconds,
                                                                       .cpu_seconds = seconds * 0.75,
                                                                       .checks = passing_[file]});
    if (!fails) return;
    const int position = file % kChecksPerFile;
    attempt.checks[position].outcome = model::Outcome::fail;
    attempt.failures.push_back({.check = attempt.checks[position].name,
                                .position = position,
                                .cause = "$1 = <optimized out>",
                                .command = fmt::format("print value_{}", file),
                                .detail = "$1 = <optimized out>",
                                .log_line = 1});
  }

  std::vector<std::vector<model::Check>> passing_;
  std::mt19937 random_;
};

// About as long as a real log, and no two alike.
std::string made_up_log(const std::string& run, const std::string& name) {
  std::string log;
  for (int i = 0; i < 3 * kChecksPerFile; ++i) {
    log += fmt::format("(gdb) print &member[{0}]\n${0} = (int *) 0x7fff{1}\n", i,
                       sys::hash(fmt::format("{}{}{}", run, name, i)).substr(0, 8));
  }
  return log;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) sys::fail("usage: fill_database FILE RUNS");
  const store::Database database(argv[1]);
  database.sql().exec("PRAGMA synchronous = OFF");
  const auto first = static_cast<int>(store::Query(database, "SELECT count(*) FROM runs").single().value());
  Maker maker;
  for (int number = first; number < first + std::stoi(argv[2]); ++number) {
    const model::JudgedRun judged = judge::judged(maker.make(number));
    store::save_run(database, judged,
                    [&](const std::string& name) { return made_up_log(judged.run.id, name); });
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
