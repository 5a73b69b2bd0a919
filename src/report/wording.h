#pragma once

#include "judge/findings.h"
#include "model/judgement.h"
#include "report/explanation.h"

// The wording that every kind of report shares. Texts here are still raw bytes.
namespace report {

// "wrong: print x", "error: Tcl error: divide by zero".
std::string headline(const model::Failure& failure);
// That of the leading failure, or else of the first that has one, behind its headline. Empty if none has.
std::string near_miss_of(const model::JobResult& job);
// A file of an attempt, as the user can open it.
std::string path_of(const model::JudgedRun& judged, const model::Attempt& attempt, std::string_view name);
// PATH:LINE of the failure in its attempt's log.
std::string log_position(const model::JudgedRun& judged, const model::Attempt& attempt,
                         const model::Failure& failure);
// A line for the log of an attempt, at its failure, and one for each file of evidence.
std::string evidence_text(const model::JudgedRun& judged, const model::JobResult& job);

// Empty if `dejaroc repro` cannot run the job.
std::string repro_command(const model::JudgedRun& judged, const model::JobKey& job);

// For a job that was cut off: the command that it was at, and its evidence.
std::string cut_off_text(const model::JudgedRun& judged, const model::JobResult& job);

// "FAIL: 2 jobs failed".
std::string verdict_line(const model::Judgement& judgement);

// "board unix, check type check, flags -O2".
std::string setup_text(const model::Run& run);

}  // namespace report
