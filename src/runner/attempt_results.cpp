#include "runner/attempt_results.h"

#include "dejagnu/log_text.h"
#include "dejagnu/long_logs.h"
#include "dejagnu/reading.h"
#include "judge/skips.h"
#include "runner/attempt_files.h"
#include "runner/leftovers.h"
#include "runner/masked_transcript.h"
#include "runner/output_caps.h"
#include "runner/sanitizers.h"
#include "sys/mapped_file.h"

namespace runner {
namespace {

using dejagnu::Record;

constexpr size_t kLongestReply = 4000;

// Only a compiler that was known to be absent makes a skip.
bool lost_a_compiler(const model::Settings& settings, const model::Attempt& attempt) {
  const model::Toolchain* toolchain = find_toolchain(settings, attempt.job.toolchain);
  if (attempt.missing_compiler.empty() || toolchain == nullptr) return false;
  const sys::Strings commands = {toolchain->cc, toolchain->cxx, toolchain->fortran};
  return std::ranges::any_of(commands, [&](const std::string& command) {
    return !command.empty() && !sys::has(toolchain->missing, command) &&
           fs::path(sys::shell_words(command).at(0)).filename() == attempt.missing_compiler;
  });
}

// All that the log has after the last command, prompts too, since no check took it for a reply.
std::string output_after_last_command(const std::vector<Record>& records, std::string_view log) {
  const auto command =
      std::ranges::find(records.rbegin(), records.rend(), Record::Type::command, &Record::type);
  if (command == records.rend() || command->log_offset >= log.size()) return {};
  const std::string_view echo = sys::trim(command->text);
  std::string output(sys::trim(log.substr(command->log_offset).substr(0, sys::kMegabyte)));
  if (output.starts_with(echo)) output = sys::trim(output.substr(echo.size()));
  std::erase(output, '\r');
  return dejagnu::cut_around(output, "", kLongestReply);
}

model::Failure unfinished(const Driver& driver, const Launch& launch, LiveRecords& heard,
                          const sys::Exit& exit, std::string_view log, const model::Attempt& attempt) {
  const auto masks = driver.masks(launch);
  model::Failure failure{.kind = model::Kind::unfinished,
                         .position = static_cast<int>(attempt.checks.size()),
                         .cause = heard.why_cut_short(),
                         .command = sys::shorten(dejagnu::apply_masks(heard.last_command(), masks), 300),
                         .log_line = static_cast<int>(std::count(log.begin(), log.end(), '\n'))};
  if (!heard.last_command().empty() && !heard.is_capped())
    failure.detail = dejagnu::apply_masks(output_after_last_command(heard.records(), log), masks);
  if (!failure.cause.empty()) return failure;
  const bool began = heard.runtest() != 0 || !attempt.checks.empty();
  failure.cause = fmt::format("{} {} before the {} of the file", driver.program_name(), exit.description(),
                              began ? "end" : "start");
  if (!began) failure.detail = dejagnu::apply_masks(sys::trim(sys::read_tail(launch.output(), 600)), masks);
  return failure;
}

}  // namespace

std::string read_results(const RunContext& context, const Launch& launch, LiveRecords& heard,
                         const sys::Exit& exit, model::Attempt& attempt) {
  context.driver.conclude(launch, exit, heard.records());
  const auto masks = context.driver.masks(launch);
  const sys::MappedFile whole_log(launch.log());
  const std::string_view log = whole_log.text();
  dejagnu::read_records(heard.records(), log, masks, attempt);
  std::string transcript =
      launch.tool_check.empty() ? masked_transcript(heard.records(), log, masks, launch.job.file) : "";
  if (lost_a_compiler(context.settings, attempt)) {
    attempt.failures.push_back(
        {.kind = model::Kind::build,
         .position = static_cast<int>(attempt.checks.size()),
         .cause = fmt::format("{} was there when the run began, and is gone", attempt.missing_compiler)});
  }
  context.builds.account_for(launch.scratch, attempt);
  collect_sanitizer_reports(launch.scratch, masks, attempt);
  note_unexpected_cores(launch.scratch, attempt);
  if (!attempt.complete)
    attempt.failures.push_back(unfinished(context.driver, launch, heard, exit, log, attempt));
  // A test may provoke these messages on purpose.
  if (!attempt.failures.empty() || !tested_something(attempt)) attempt.symptoms = dejagnu::symptoms_in(log);
  cut_long_files(launch, log, attempt);
  if (attempt.complete) attempt.left_running = left_by_the_test(exit.leftovers);
  if (exit.survivors > 0)
    attempt.notes.push_back(fmt::format("WARNING: {}{}", exit.survivors, judge::kSurvivors));
  return transcript;
}

}  // namespace runner
