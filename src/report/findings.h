#pragma once

#include "model/judgement.h"

// The wording and grouping that every kind of report shares. Texts here are still raw bytes.
namespace report {

using Jobs = std::vector<const model::JobResult*>;

Jobs with_status(const model::Judgement& judgement, model::Status status);

// The failure that best explains a job: its first crash, else its first unexpected failure, else its first.
// For a flaky job, that of the attempt that failed. Null if it has none.
const model::JudgedFailure* leading_failure(const model::JobResult& job);

// Failed jobs whose leading failures have one signature.
struct Problem {
  std::string signature;
  Jobs jobs;
};
// Those that fail the run first, then the largest first.
std::vector<Problem> problems_in(const model::Judgement& judgement);

// "wrong: print x", "error: Tcl error: divide by zero".
std::string headline(const model::Failure& failure);
// The command and the reply, the internal error or the compiler's output.
std::string explanation(const model::Failure& failure);
// A file of an attempt, as the user can open it.
std::string path_of(const model::JudgedRun& judged, const model::Attempt& attempt, std::string_view name);
// PATH:LINE of the failure in its attempt's log.
std::string log_position(const model::JudgedRun& judged, const model::Attempt& attempt,
                         const model::Failure& failure);
std::string repro_command(const model::JudgedRun& judged, const model::JobKey& job);

// For each toolchain, the files that fail under it and that pass under every other.
std::map<std::string, sys::Strings> exclusive_failures(const model::Judgement& judgement);
// Jobs of one status by their reason, most common first.
std::vector<std::pair<std::string, Jobs>> by_reason(const model::Judgement& judgement, model::Status status);

// What to know about the machine and the lists: sick GPUs, known symptoms, expiring entries, remarks.
sys::Strings notices(const model::JudgedRun& judged);
std::string sick_gpu_text(const model::SickGpu& gpu);
// "FAIL: 2 jobs failed".
std::string verdict_line(const model::Judgement& judgement);

}  // namespace report
