#pragma once

#include "model/repro.h"
#include "report/style.h"
#include "repro/reproduction.h"

// What `dejaroc repro` prints.
namespace repro {

// Before it runs: the job, its failure, the tools here, what differs and what is not applied.
std::string repro_heading(const model::JudgedRun& original, const Target& target,
                          const model::ReproPlan& plan, const report::Style& style);

// The failing exchange of the kept try, or `transcript` if it was skipped; where its files are; the outcome
// last.
std::string repro_outcome(const Target& target, const Tries& tries, std::string_view transcript,
                          const report::Style& style);

std::string repro_json(const model::JudgedRun& original, const Target& target, const model::ReproPlan& plan,
                       const Tries& tries, std::string_view transcript);

}  // namespace repro
