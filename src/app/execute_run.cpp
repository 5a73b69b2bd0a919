#include "app/execute_run.h"

#include "app/history_file.h"
#include "app/plan_run.h"
#include "app/publish.h"
#include "app/reuse.h"
#include "judge/verdict.h"
#include "runner/scheduler.h"
#include "store/planning.h"
#include "store/run_directory.h"
#include "store/runs.h"
#include "store/seal.h"
#include "sys/clock.h"
#include "sys/machine.h"
#include "sys/signals.h"

namespace app {
namespace {

const double process_start = sys::steady_time();

// Leaves time to stop the attempts and write the reports.
std::optional<double> stop_time(double deadline) {
  if (deadline <= 0) return std::nullopt;
  return process_start + deadline - std::min(deadline / 5, std::clamp(deadline / 20, 2.0, 30.0));
}

// One process's share of a run: all of it, or what is left of it.
class Sitting {
 public:
  Sitting(model::Run run, const Conduct& conduct)
      : run_(std::move(run)),
        conduct_(conduct),
        database_(conduct.database),
        history_file_(conduct.history),
        history_(history_file_.jobs()),
        scratch_(scratch_parent(conduct.scratch)),
        options_{.workers = conduct.workers > 0 ? conduct.workers : sys::usable_cpus(),
                 .deadline = stop_time(conduct.deadline),
                 .fail_fast = conduct.fail_fast,
                 .scratch = scratch_.path()} {
    history_.merge(store::load_history(database_));
    options_.estimates = runner::estimate(run_.plan, run_.settings.suite, history_);
  }

  model::JudgedRun begin(const Audience& audience) {
    runner::order_plan(run_.plan, options_.estimates, history_);
    run_.environment.workers = options_.workers;
    if (!history_file_.complaint().empty()) run_.remarks.push_back(history_file_.complaint());
    const fs::path directory =
        as_typed(host::absolute_path(conduct_.out.empty() ? fs::path(kDefaultRuns) / run_.id : conduct_.out));
    auto recorder = store::Recorder::create(directory, run_);
    store::seal_run(database_, run_, directory);
    if (conduct_.out.empty() && run_.origin != model::Origin::repro) store::mark_latest(directory);
    Reuse reuse(run_);
    model::JudgedRun judged = work(directory, recorder, audience, conduct_.reuse ? &reuse : nullptr);
    reuse.remember(database_, judged);
    return judged;
  }

  model::JudgedRun work(const fs::path& directory, store::Recorder& recorder, const Audience& audience,
                        Reuse* reuse) {
    sys::catch_stop_signals();
    store::note_location(database_, run_, directory);
    audience.started(run_, directory);
    const model::Listener listener = [&](const model::Event& event) {
      recorder.record(event);
      audience.listener(event);
    };
    if (reuse != nullptr) reuse->take_earlier_results(database_, run_, directory, listener);
    options_.run_directory = fs::absolute(directory);
    runner::execute(run_, options_, listener);

    model::JudgedRun judged = judge::judged(std::move(run_), directory);
    write_reports(judged);
    store_run(database_, judged);
    history_file_.update(history_of(judged.judgement));
    return judged;
  }

 private:
  model::Run run_;
  const Conduct& conduct_;
  store::Database database_;
  HistoryFile history_file_;
  model::History history_;
  sys::TempDir scratch_;
  runner::Options options_;
};

// One verdict must not rest on two debuggers. The GPUs may differ, as on another node.
void require_same_tools(model::Run& run) {
  if (run.settings.agent) return;
  model::Run here{.settings = run.settings};
  examine_tools(here);
  if (here.environment.debugger_hash != run.environment.debugger_hash ||
      here.environment.debugger_version != run.environment.debugger_version) {
    sys::fail("the debugger {} has changed since run {} began; start a new run", run.settings.debugger,
              run.id);
  }
  if (here.settings.toolchains != run.settings.toolchains) {
    sys::fail("the compilers have changed since run {} began; start a new run", run.id);
  }
  run.environment.gpus = here.environment.gpus;
}

}  // namespace

model::JudgedRun execute_run(model::Run run, const Conduct& conduct, const Audience& audience) {
  return Sitting(std::move(run), conduct).begin(audience);
}

model::JudgedRun resume_run(const std::string& name, const Conduct& conduct, const Audience& audience) {
  const fs::path directory = find_run(name, conduct.database).directory;
  if (directory.empty()) sys::fail("the directory of {} is gone, so it cannot be resumed", name);
  auto recorder = store::Recorder::reopen(directory);
  model::Run run = store::read_run_directory(directory);
  if (run.origin == model::Origin::import) sys::fail("{} was imported, so it cannot be resumed", name);
  require_same_tools(run);
  return Sitting(std::move(run), conduct).work(directory, recorder, audience, nullptr);
}

fs::path scratch_parent(const fs::path& given) {
  if (given.empty()) {
    const fs::path usual = sys::variable("TMPDIR").value_or("/tmp");
    std::error_code error;
    const fs::path real = fs::canonical(usual, error);
    return sys::is_plain_word(real.native()) ? real : "/tmp";
  }
  sys::make_directories(given);
  fs::path real = fs::canonical(given);
  if (!sys::is_plain_word(real.native()))
    sys::fail("--scratch {} has characters that GDB's suite cannot take in a path", real);
  return real;
}

}  // namespace app
