#include "shrink/replayer.h"

#include "runner/sandbox.h"
#include "sys/clock.h"
#include "sys/signals.h"

namespace shrink {
namespace {

// Beyond the script's own limit, as for a launcher that must wait its turn.
constexpr double kSpareSeconds = 120;

}  // namespace

Replayer::Replayer(const repro::Repro& repro, const Files& files)
    : repro_(repro), files_(files), gpus_(gpus_of(repro.kept_run(), repro.kept_attempt())) {
  if (gpus_.empty()) return;
  // With no job planned, the pool probes nothing, and its one lease is of all its devices.
  holder_.environment.gpus = gpus_;
  holder_.settings = repro.kept_run().settings;
  holder_.settings.gpu.probe_before_each_file = false;
  lease_ = pool_.emplace(holder_, sys::Variables(), repro.scratch(), 1).request({});
  while (!lease_->try_take() && !sys::stop_requested()) sys::sleep_for(0.05);
}

Files::Needs Replayer::write(const std::string& commands, const Script& script,
                             const fs::path& directory) const {
  Files::Needs needs = files_.needs_of(commands + sys::join(script.arguments, " "), all_outputs_);
  files_.copy(needs, directory);
  sys::write_file(directory / kCommandsFile, commands);
  sys::write_file(directory / "run.sh", script_text(script));
  fs::permissions(directory / "run.sh",
                  fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                  fs::perm_options::add);
  return needs;
}

Replayer::Outcome Replayer::run(const std::string& commands, const Script& script) const {
  const model::Settings& settings = repro_.kept_run().settings;
  const runner::Sandbox sandbox(settings, repro_.scratch() / "run", "shrink", gpus_);
  write(commands, script, sandbox.directory());
  const double start = sys::steady_time();
  const sys::Output output = sys::capture(sandbox.enclose({.argv = {"sh", "run.sh"},
                                                           .variables = {{"GDB", settings.debugger}},
                                                           .directory = sandbox.directory()}),
                                          script.seconds + kSpareSeconds, sys::stop_requested);
  return {output.exit.code == kFaultShows && !output.timed_out, read_printed(output.text),
          sys::steady_time() - start};
}

}  // namespace shrink
