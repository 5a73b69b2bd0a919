#include "runner/tool_fault.h"

#include "model/run.h"
#include "model/symptom.h"
#include "sys/files.h"
#include "sys/process.h"

namespace runner {
namespace {

using Part = ToolFault::Part;

struct Step {
  Part part;
  // The check that ends it.
  std::string_view check;
  std::string_view fault;
  std::string_view cure;
};
constexpr std::array<Step, 5> kSteps = {{
    {Part::compiler, "the compiler builds", "the compiler cannot build a program",
     "install its runtime and development packages, check --cflags, or choose others with --toolchain"},
    {Part::board, "the board has what it needs", "there is no gdbserver",
     "put the debugger's own gdbserver beside it, or give `-- GDBSERVER=PATH`"},
    {Part::debugger, "the debugger answers", "the debugger does not start, or does not answer",
     "start it by hand; if it is a script, check that it finds its program, and check that program's "
     "libraries with ldd"},
    {Part::program, "the program runs", "the debugger cannot run a program to a breakpoint",
     "`dejaroc doctor` checks ptrace; else the debugger may be broken, or too old for this compiler's DWARF"},
    {Part::python, "its Python works", "the debugger has Python, which does not work",
     "install the libpython that it was built for, and check PYTHONHOME and pythonLocation"},
}};

// The first that did not pass; null if all did.
const Step* failed_step(const model::Attempt& attempt) {
  const auto* step = std::ranges::find_if(kSteps, [&](const Step& one) {
    return std::ranges::none_of(attempt.checks, [&](const model::Check& check) {
      return check.outcome == model::Outcome::pass && check.name.ends_with(one.check);
    });
  });
  return step == kSteps.end() ? nullptr : step;
}

// What the tool itself printed says more than the suite's complaint about it.
std::string tool_said(const model::Failure& failure, std::string_view log) {
  if (failure.kind != model::Kind::error || failure.log_line < 2) {
    const std::string text =
        failure.kind == model::Kind::build || failure.detail.empty() ? failure.cause : failure.detail;
    const auto lines = sys::lines(sys::trim(text));
    return lines.empty() ? failure.check.value_or("") : std::string(lines.back());
  }
  if (!failure.command.empty()) {
    const auto reply = sys::lines(failure.detail);
    return reply.empty() ? failure.cause : fmt::format("{} ({})", sys::trim(reply.back()), failure.cause);
  }
  const auto lines = sys::lines(log);
  const size_t before = failure.log_line - 2;
  return before < lines.size() ? fmt::format("{} ({})", sys::trim(lines[before]), failure.cause)
                               : failure.cause;
}

// A full disk shows as anything at all, and only the first of its errors says so.
bool is_full(const fs::path& directory) {
  std::error_code unknown;
  return fs::space(directory, unknown).available < sys::kMegabyte && !unknown;
}

// The debugger starts each program through it.
std::optional<std::string> unusable_shell(const sys::Variables& variables) {
  const auto shell = variables.find("SHELL");
  if (shell == variables.end()) return std::nullopt;
  const auto echoed = sys::capture({.argv = {shell->second, "-c", "echo works"}, .variables = variables}, 10);
  return sys::contains(echoed.text, "works") ? std::nullopt : std::optional(shell->second);
}

}  // namespace

bool shows_tool_fault(const model::Attempt& attempt) {
  const auto lacks_proc = [](const model::Failure& failure) {
    return failure.cause.starts_with(model::kTclError) &&
           sys::contains(failure.cause, "invalid command name");
  };
  return failed_step(attempt) != nullptr && std::ranges::none_of(attempt.failures, lacks_proc);
}

std::optional<ToolFault> tool_fault_in(const model::Attempt& attempt, std::string_view log,
                                       const model::Settings& settings, const sys::Variables& variables,
                                       const fs::path& scratch) {
  if (!shows_tool_fault(attempt)) return std::nullopt;
  const Step& step = *failed_step(attempt);
  ToolFault fault{step.part, std::string(step.fault), std::string(step.cure), log_of(attempt)};
  const model::Failure* first = attempt.failures.empty() ? nullptr : attempt.failures.data();
  if (first != nullptr && step.part == Part::compiler && first->kind != model::Kind::build) {
    fault = {Part::runtest, "runtest does not get as far as a test",
             "check the suite, the board, DEJAGNU and ~/.dejagnurc", fault.log};
  }
  if (first != nullptr) fault.cause += ": " + sys::shorten(tool_said(*first, log), 300);

  if (const auto* symptom = model::symptom_in(log)) fault.cure = symptom->explanation;
  if (!settings.launcher.empty()) return fault;
  if (is_full(scratch)) {
    fault.cause = fmt::format("the disk of {} is full", scratch.parent_path());
    fault.cure = "free some space there, or name another place with --scratch or TMPDIR";
  } else if (const auto shell = step.part == Part::program ? unusable_shell(variables) : std::nullopt) {
    fault.cause = fmt::format("the debugger starts programs through SHELL, and {} runs no command", *shell);
    fault.cure = "export SHELL=/bin/sh";
  }
  return fault;
}

}  // namespace runner
