#include "cli/commands.h"
#include "report/style.h"
#include "store/database.h"

namespace {

int run_dejaroc(const sys::Strings& arguments) {
  cli::Program program(
      "dejaroc", "Runs GDB's DejaGnu testsuite under several compilers, with a verdict that can be trusted.",
      cli::Program::ConfigFile::read);
  cli::add_run(program);
  cli::add_list(program);
  cli::add_report(program);
  cli::add_repro(program);
  cli::add_xfail(program);
  cli::add_merge(program);
  cli::add_diff(program);
  cli::add_import(program);
  cli::add_history(program);
  cli::add_flaky(program);
  cli::add_gc(program);
  cli::add_serve(program);
  cli::add_upload(program);
  return program.run(arguments);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run_dejaroc({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    const char* source = store::is_database_error(error) ? "the database: " : "";
    report::print(stderr, fmt::format("dejaroc: error: {}{}\n", source, sys::printable_lines(error.what())));
    return cli::kSetUpError;
  }
}
