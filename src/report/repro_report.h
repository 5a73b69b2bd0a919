#pragma once

#include "judge/reproduction.h"
#include "model/repro.h"
#include "report/style.h"

// What `dejaroc repro` prints.
namespace report {

// Before it runs: the job, its failure, the tools here, what differs and what is not applied.
std::string repro_heading(const model::JudgedRun& original, const judge::Quarry& quarry,
                          const model::ReproPlan& plan, const Style& style);

// The failing exchange of the kept try, or `transcript` if it was skipped; where its files are; the outcome
// last.
std::string repro_outcome(const judge::Quarry& quarry, const judge::Tries& tries, std::string_view transcript,
                          const Style& style);

std::string repro_json(const model::JudgedRun& original, const judge::Quarry& quarry,
                       const model::ReproPlan& plan, const judge::Tries& tries, std::string_view transcript);

}  // namespace report
