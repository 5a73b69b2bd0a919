#pragma once

#include <functional>

#include "model/event.h"
#include "runner/build_cache.h"
#include "runner/plan.h"

namespace runner {

struct Options {
  int workers = 1;
  // A sys::steady_time() after which nothing runs.
  std::optional<double> deadline;
  bool fail_fast = false;
  // Where attempts work. It must have a path of safe characters.
  fs::path scratch;
  fs::path run_directory;
  CacheOptions cache;
  // For an experiment, in place of a verdict: each job gets exactly this many attempts, which may run at the
  // same time. Nothing is retried, and no skip is confirmed.
  int tries = 0;
  Estimates estimates;
  // May add to an attempt before it becomes part of the run. It is called in the attempt's thread.
  std::function<void(model::Attempt&)> amend = [](auto&&...) {};
};

// Runs every job of the plan that its attempts so far leave undecided, with retries, and adds what happens
// to `run`. All toolchains share the workers. Each attempt has a thread, which mostly sleeps; the run and
// the listener are touched only by the calling thread.
void execute(model::Run& run, const Options& options, const model::Listener& listener);

}  // namespace runner
