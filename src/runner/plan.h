#pragma once

#include "model/run.h"

namespace runner {

// One job for each file, toolchain and board.
std::vector<model::Job> make_plan(const model::Settings& settings, const sys::Strings& files,
                                  const sys::Strings& boards);

// How long each job should take: as it did before, else as the same file did under another toolchain, else a
// guess from the file's text.
using Estimates = std::map<model::JobKey, double>;
Estimates estimate(const std::vector<model::Job>& plan, const fs::path& suite, const model::History& history);

// Gives each job what its history says about flakes and skips, and sorts them.
// The last run's failures first, since they are what people wait for. Then GPU jobs, as devices are scarcer
// than cores. Then longest first, so that no core idles at the end.
void order_plan(std::vector<model::Job>& plan, const Estimates& estimates, const model::History& history);

}  // namespace runner
