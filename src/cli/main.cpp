#include "amd/commands.h"
#include "cli/commands.h"
#include "report/output.h"
#include "store/database.h"
#include "sys/environment.h"

namespace {

bool is_amd_command(std::string_view name) {
  return name == "test_rocgdb" || name == "test_rocr-debug-agent";
}

int run_amd_command(const std::string& name, const sys::Strings& arguments, const std::string& started_as) {
  const fs::path script =
      fs::absolute(sys::variable("DEJAROC_SCRIPT")
                       .value_or(sys::find_program(started_as, sys::own_variables()).value_or(started_as)));
  return name == "test_rocgdb" ? amd::test_rocgdb(arguments, script)
                               : amd::test_rocr_debug_agent(arguments, script);
}

int run_dejaroc(const sys::Strings& arguments) {
  flags::Program program(
      "dejaroc", "Runs GDB's DejaGnu testsuite under several compilers, with a verdict that can be trusted.",
      flags::Program::ConfigFile::read);
  cli::add_run(program);
  cli::add_list(program);
  cli::add_report(program);
  cli::add_runs(program);
  cli::add_log(program);
  cli::add_repro(program);
  cli::add_blame(program);
  cli::add_stress(program);
  cli::add_xfail(program);
  cli::add_merge(program);
  cli::add_diff(program);
  cli::add_import(program);
  cli::add_triage(program);
  cli::add_history(program);
  cli::add_flaky(program);
  cli::add_gc(program);
  cli::add_serve(program);
  cli::add_upload(program);
  cli::add_doctor(program);
  return program.run(arguments);
}

}  // namespace

int main(int argc, char** argv) {
  report::hold_standard_streams();
  sys::Strings arguments(argv + std::min(argc, 1), argv + argc);
  const std::string started_as = argc > 0 ? argv[0] : "";
  // AMD's two commands are links to this program, or its first argument.
  std::string name = fs::path(started_as).stem();
  if (!is_amd_command(name) && !arguments.empty() && is_amd_command(arguments[0])) {
    name = arguments[0];
    arguments.erase(arguments.begin());
  }
  try {
    const int code =
        is_amd_command(name) ? run_amd_command(name, arguments, started_as) : run_dejaroc(arguments);
    report::require_output_written();
    return code;
  } catch (const std::exception& error) {
    report::print(stderr, fmt::format("{} {}\n", is_amd_command(name) ? "[X] Error:" : "dejaroc: error:",
                                      sys::printable_lines(store::message_of(error))));
    // For AMD's commands, only bad flags are exit code 2.
    if (is_amd_command(name) && dynamic_cast<const sys::UsageError*>(&error) == nullptr) return flags::kFail;
    return flags::kSetUpError;
  }
}
