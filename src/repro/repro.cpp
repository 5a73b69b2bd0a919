#include "repro/repro.h"

#include "archive/attempt_file.h"
#include "dejagnu/runtest.h"
#include "repro/plan.h"
#include "repro/shell_script.h"
#include "runner/sandbox.h"
#include "runner/scratch.h"
#include "store/runs.h"
#include "sys/clock.h"
#include "sys/foreground.h"
#include "sys/machine.h"
#include "sys/signals.h"

namespace repro {
namespace {

// How long the replay waits for a prompt, since a test may also type where there is none.
int patience_of(const model::Run& run) {
  return std::max(run.settings.timeout, run.plan[0].gpu == model::GpuNeed::none ? 10 : 60);
}

}  // namespace

Repro::Repro(const model::ReproPlan& plan, const Target& target, live::ExecutionOptions execution,
             bool will_replay)
    : plan_(plan),
      target_(target),
      execution_(std::move(execution)),
      scratch_(runner::scratch_parent(execution_.scratch)) {
  if (will_replay) execution_.scratch = scratch_.path();
}

const Tries& Repro::run(int count, Until until, const OnTry& on_try) {
  for (int number = 1; number <= count; ++number) {
    model::Run run = plan_.run;
    run.started = sys::wall_time();
    run.id = model::new_run_id(run.started);
    live::ExecutionOptions execution = execution_;
    if (count > 1 && !execution.out.empty()) execution.out /= std::to_string(number);
    model::JudgedRun judged = live::execute_run(std::move(run), execution, {});
    const model::JobResult& result = judged.judgement.jobs.at(0);
    tries_.interrupted = sys::stop_requested() || judged.run.stopped == "interrupted";
    const RerunResult rerun_result = compare_rerun(target_, result);
    const bool counts = result.deciding != nullptr || !tries_.interrupted;
    if (counts) {
      ++tries_.counts[rerun_result.outcome];
      tries_.got_past += rerun_result.got_past ? 1 : 0;
    }
    if (number == 1 || rerun_result.outcome < tries_.rerun_result.outcome) {
      std::swap(tries_.kept, judged);
      tries_.rerun_result = rerun_result;
    }
    if (counts) on_try(tries_, rerun_result);
    if (!judged.directory.empty()) sys::remove_tree(judged.directory);
    if (tries_.interrupted || tries_.rerun_result.outcome == RerunOutcome::skipped ||
        (until == Until::reproduced && rerun_result.outcome == RerunOutcome::reproduced)) {
      break;
    }
  }
  return tries_;
}

Replay Repro::plan_replay() const {
  using End = ReplayEnd;
  const model::Attempt* attempt = tries_.kept.judgement.jobs.at(0).deciding;
  if (attempt == nullptr) return {};
  std::vector<dejagnu::Record> records;
  const std::string text =
      sys::read_file(tries_.kept.directory / directory_of(*attempt) / dejagnu::kRecordsFile);
  for (const auto line : sys::lines(text)) {
    if (auto record = dejagnu::parse_record(line)) records.push_back(std::move(*record));
  }
  if (const model::Failure* failure = tries_.rerun_result.failure)
    return repro::plan_replay(records, failure->position, failure->check ? End::check : End::error);
  const auto ids = identify(attempt->checks);
  for (const auto& recorded : target_.failures) {
    if (!recorded.failure->check) continue;
    const auto same = std::find(ids.begin(), ids.end(),
                                model::CheckId{*recorded.failure->check, recorded.failure->ordinal});
    if (same != ids.end())
      return repro::plan_replay(records, static_cast<int>(same - ids.begin()), End::check);
  }
  return repro::plan_replay(records, static_cast<int>(ids.size()), End::check);
}

// Commands, debug information and run paths all name the attempt's directories, so those are made again.
void Repro::debug(const Replay& replay) const {
  const model::Run& run = kept_run();
  const model::Attempt& attempt = kept_attempt();
  const fs::path tree = runner::Sandbox::tree_of(replay.scratch);
  if (tree.parent_path().parent_path() != scratch_.path())
    sys::fail("the test ran in {}, and not under {}, so its commands cannot be replayed", replay.scratch,
              scratch_.path());
  const fs::path outputs = replay.scratch / "outputs" / fs::path(attempt.job.file).replace_extension();
  sys::make_directories(outputs.parent_path());
  fs::create_directory_symlink(kept_directory() / "outputs", outputs);
  const runner::Sandbox sandbox(run.settings, runner::Sandbox::Revisit{tree}, gpus_of(run, attempt));
  const runner::RunScratch shared(scratch_.path(), run.settings.suite);
  sys::Command command = dejagnu::Runtest(run.settings, sandbox.tool_variables(), shared.path())
                             .prepare(attempt.job, sandbox.directory(), {.timeout = run.settings.timeout});
  // The replay starts the debugger in runtest's place, so only the launcher's words are wanted.
  command.argv.clear();
  command = sandbox.enclose(std::move(command));
  // As the suite does; with a server named, the debugger would ask a question that the test never saw.
  command.variables.erase("DEBUGINFOD_URLS");
  const fs::path steps = replay.scratch / "dejaroc.replay";
  sys::write_file(steps, encode_replay(replay, /*launcher=*/command.argv));
  const auto expect = sys::find_program("expect", command.variables);
  if (!expect) sys::fail("expect is not on PATH; install it (the package expect)");
  command.argv = {*expect, "--", sys::data_directory() / "harness/dejagnu/replay.exp", steps,
                  std::to_string(patience_of(run))};
  if (const sys::Exit exit = sys::run_in_foreground(command); !exit.ok() && !sys::stop_requested())
    sys::fail("the replay {}", exit.description());
}

std::string repro_script(const model::ReproPlan& plan, const model::Run& original) {
  const model::Run& run = plan.run;
  sys::Strings comments = {fmt::format("Runs {} as run {} did. It needs DejaGnu, and no dejaroc.",
                                       label_of(run.plan[0].key), original.id),
                           "SUITE and GDB may name another suite and debugger, by absolute paths.",
                           "It exits with 1 if anything fails, 3 if nothing is tested, and else 0."};
  for (const auto& [what, value] : plan.withheld)
    comments.push_back(fmt::format("Not applied: {}: {}", what, value));
  sys::Variables exported = run.environment.variables;
  std::erase_if(exported, [&](const auto& variable) {
    const bool from_tree = !run.settings.rocm.empty() && variable.first.ends_with("PATH");
    const auto there = original.environment.variables.find(variable.first);
    const bool as_recorded =
        there != original.environment.variables.end() && there->second == variable.second;
    return is_of_the_moment(variable.first) || !(from_tree || as_recorded);
  });
  for (const auto& [name, value] : run.settings.set_variables) exported[name] = value;
  return shell_script(run.settings, run.plan[0].key, exported, comments);
}

std::string stored_transcript(const model::JudgedRun& original, const RecordedFailure& recorded,
                              const fs::path& database) {
  constexpr size_t kBefore = 20;
  constexpr size_t kAfter = 20;
  const std::string log = archive::read_attempt_file(original, *recorded.attempt, "gdb.log", database).text;
  const auto lines = sys::lines(log);
  const size_t at = std::min(static_cast<size_t>(std::max(recorded.failure->log_line, 1)) - 1, lines.size());
  std::string text;
  for (size_t i = at - std::min(at, kBefore); i < std::min(lines.size(), at + kAfter); ++i) {
    text += fmt::format("{}\n", lines[i]);
    if (i > at && (sys::contains(lines[i], "FAIL: ") || sys::contains(lines[i], "UNRESOLVED: "))) break;
  }
  return text;
}

}  // namespace repro
