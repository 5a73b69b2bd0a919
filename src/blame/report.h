#pragma once

#include "blame/inquiry.h"
#include "blame/sides.h"
#include "report/style.h"

// The words of `dejaroc blame`.
namespace blame {

// `bad` is the count of the answer's first job with everything new.
std::string finding_of(const Answer& answer, const Sides& sides, const Count& bad);

// Each is to be run in the guilty part's repository.
sys::Strings bisect_commands(Parts parts, const model::JudgedRun& bad, const model::JobKey& job,
                             const fs::path& database);

std::string trial_line(const model::Trial& trial);
std::string blame_text(const std::vector<model::Blame>& all, const report::Style& style);

}  // namespace blame
