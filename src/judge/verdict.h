#pragma once

#include "model/judgement.h"

namespace judge {

// Set from two weeks before the entry expires, and negative once it has. It holds through the day that it
// names. A verdict counts from the run's start, and not from today.
std::optional<int> days_left(const model::Expectation& entry, double now);

// A pure function of the run: the same record gives the same verdict on any machine and any day.
// A shard leaves the rules about the whole run to the merge.
model::Judgement judge(const model::Run& run);
model::Judgement judge(model::Run&& run) = delete;
model::JudgedRun judged(model::Run run, fs::path directory = {});

}  // namespace judge
