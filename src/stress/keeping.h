#pragma once

#include "stress/stress.h"

namespace stress {

using TriesByJob = std::map<model::JobKey, std::vector<Try>>;

// Where the tries of a mode keep their files meanwhile.
inline fs::path directory_of(Mode mode, const fs::path& work) { return work / name_of(mode); }

// Makes a run of each mode that brought a finding out, which holds the bad tries that the findings show and a
// good one. Like a repro, it counts in no history. Gives each finding its log, and stores each racy job's
// rate.
void keep_findings(Result& result, const TriesByJob& tries, const fs::path& work,
                   const live::ExecutionOptions& execution);

}  // namespace stress
