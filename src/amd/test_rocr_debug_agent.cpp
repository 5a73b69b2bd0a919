// AMD's test_rocr-debug-agent.py: one job, whose attempts are runs of the agent's run-test.py.

#include "amd/argparse.h"
#include "amd/commands.h"
#include "amd/layout.h"
#include "amd/options.h"
#include "gpu/devices.h"
#include "host/inheritance.h"
#include "live/execute_run.h"
#include "live/plan_run.h"
#include "report/console.h"
#include "report/github.h"
#include "report/output.h"
#include "report/progress.h"

namespace amd {
namespace {

constexpr const char* kProgram = "rocm-debug-agent-test";
constexpr const char* kDirectory = "tests/rocm-debug-agent";

struct Options : SharedOptions {
  int attempts = 3;
  fs::path program;
  fs::path script;
};

model::AgentSuite find_suite(const Options& options, const fs::path& root) {
  if (options.program.empty() != options.script.empty())
    sys::fail<sys::UsageError>("--test-bin and --test-script go together");
  fs::path script = options.script;
  fs::path program = options.program;
  if (script.empty()) {
    if (root.empty())
      sys::fail("no ROCm tree was found; set OUTPUT_ARTIFACTS_DIR, or give --test-bin and --test-script");
    const fs::path older = root / "src/rocm-debug-agent-test/run-test.py";
    script = root / kDirectory / "run-test.py";
    if (!fs::exists(script) && fs::exists(older)) script = older;
    program = script.parent_path() / kProgram;
    if (const fs::path bin = sys::variable("THEROCK_BIN_DIR").value_or(root / "bin");
        !fs::exists(program) && fs::exists(bin / kProgram)) {
      program = bin / kProgram;
    }
  }
  for (const auto& needed : {script, program}) {
    if (!fs::is_regular_file(needed)) sys::fail("{} does not exist; install the debug agent's tests", needed);
  }
  const auto python =
      sys::find_program(sys::variable("DEJAROC_PYTHON").value_or("python3"), sys::own_variables());
  if (!python) sys::fail("python3 is not on PATH; install it, or set DEJAROC_PYTHON");
  return {*python, host::absolute_path(script), host::absolute_path(program).parent_path()};
}

model::Run plan(Options& options, const fs::path& script) {
  apply_script_policy(options);
  const live::RunRequest& request = options.request;
  model::Run run{.settings = request.settings, .policy = request.policy};
  model::Settings& settings = run.settings;
  settings.rocm = find_root(options, script, kDirectory);
  settings.agent = find_suite(options, settings.rocm);
  settings.suite = settings.agent->script.parent_path();
  settings.toolchains = {{.name = "agent"}};
  settings.retries = settings.retry_budget = options.attempts - 1;
  const bool left_out = request.selection.gpu == gpu::Mode::off;
  run.plan = {{{settings.agent->script.filename(), "agent"},
               model::GpuNeed::all,
               left_out ? "a GPU job, left out by --gpu off" : ""}};
  run.policy.gpu_required = request.selection.gpu == gpu::Mode::required;
  live::stamp_run(run, request.labels);
  const auto variables = host::attempt_variables(settings);
  run.environment.gpus = gpu::choose_gpus(gpu::visible_gpus(variables), settings.gpu.devices, variables);
  live::attach_baseline(run, request.execution.baseline, request.execution.database);
  return run;
}

// Each result that failed in some attempt, but not in the one that decides.
std::string flakes_text(const model::JobResult& job) {
  const auto failed_in = [](const model::Attempt& attempt, const std::string& name) {
    return std::ranges::any_of(attempt.failures, [&](auto& failure) { return failure.check == name; });
  };
  sys::Strings names;
  for (const auto* attempt : job.attempts) {
    for (const auto& failure : attempt->failures) {
      const std::string name = failure.check.value_or(failure.cause);
      const bool flaked =
          failure.check ? !failed_in(*job.deciding, name) : job.status == model::Status::flaky;
      if (attempt != job.deciding && flaked && !sys::has(names, name)) names.push_back(name);
    }
  }
  std::string text =
      names.empty() ? "" : fmt::format("[~] Flaky Tests (passed after retry) ({}):\n", names.size());
  for (const auto& name : names) text += fmt::format("      {}\n", sys::printable(name));
  return text;
}

int run(Options& options, const fs::path& script) {
  live::watch_deadline(options.request.execution, flags::kFail);
  model::Run planned = plan(options, script);
  report::GithubStep github(stderr);
  report::ProgressView progress(stderr, report::ProgressView::Verbosity::normal);
  const live::RunObserver observer{
      .started =
          [](const model::Run& run, const fs::path&) {
            report::print(stderr, report::run_heading(run, "", "") + host::withheld_notice(run.settings));
          },
      .listener = [&](const model::Event& event) { progress.show(event); },
      .concluded =
          [&](const model::JudgedRun& judged) {
            progress.finish();
            const model::JobResult& job = judged.judgement.jobs.at(0);
            const auto style = report::Style::of(stderr);
            std::string text = report::changes_text(judged) + "\n" +
                               report::table(report::toolchain_rows(judged.judgement), 2, style) +
                               report::failures_text(judged, style) + "\n";
            if (job.deciding != nullptr) text += flakes_text(job);
            report::print(stderr, text + overall_status(judged));
            github.publish(judged);
            return script_exit_code(options, judged.judgement.verdict);
          }};
  const model::JudgedRun judged = live::execute_run(std::move(planned), options.request.execution, observer);
  return script_exit_code(options, judged.judgement.verdict);
}

}  // namespace

int test_rocr_debug_agent(const sys::Strings& arguments, const fs::path& script) {
  flags::Program program(
      "test_rocr-debug-agent",
      "Runs the ROCr debug agent's tests, with the flags of AMD's test_rocr-debug-agent.py.",
      flags::Program::ConfigFile::ignored);
  Options options;
  options.request.settings.retry_delay = 5;
  add_shared_flags(program, options);
  program.option("--max-retries", "N", options.attempts, 1, "Attempts in all (default: 3)");
  program.option("--retry-delay", "S", options.request.settings.retry_delay,
                 "The pause after an attempt, times its number (default: 5)");
  program.option("--test-bin", "FILE", options.program, "rocm-debug-agent-test");
  program.option("--test-script", "FILE", options.script, "run-test.py");
  program.action([&] { return run(options, script); });
  return program.run(as_argparse_reads(arguments, program.outline().front().flags));
}

}  // namespace amd
