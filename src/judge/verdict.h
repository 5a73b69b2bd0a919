#pragma once

#include "model/judgement.h"

namespace judge {

// A pure function of the run: the same record gives the same verdict on any machine and any day.
// A shard leaves the rules about the whole run to the merge.
model::Judgement judge(const model::Run& run);
model::Judgement judge(model::Run&& run) = delete;
model::JudgedRun judged(model::Run run, fs::path directory = {});

}  // namespace judge
