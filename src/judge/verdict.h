#pragma once

#include "model/judgement.h"

namespace judge {

// A shard leaves the rules about the whole run to the merge.
enum class Scope { whole_run, shard };

// A pure function of the run: the same record gives the same verdict on any machine and any day.
model::Judgement judge(const model::Run& run, Scope scope = Scope::whole_run);
model::Judgement judge(model::Run&& run, Scope scope = Scope::whole_run) = delete;
model::JudgedRun judged(model::Run run, fs::path directory = {}, Scope scope = Scope::whole_run);

}  // namespace judge
