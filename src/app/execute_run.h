#pragma once

#include "app/run_request.h"
#include "model/event.h"

namespace app {

// How a command shows a run.
struct Audience {
  // Called once the run directory exists, before the first attempt.
  std::function<void(const model::Run& run, const fs::path& directory)> started = [](auto&&...) {};
  model::Listener listener = [](auto&&...) {};
};

// Runs a planned run, records it as it goes, judges it, writes its reports and stores it.
model::JudgedRun execute_run(model::Run run, const Conduct& conduct, const Audience& audience);

// Finishes the RUN with the settings that it began with. Refuses if its debugger or compilers have changed.
model::JudgedRun resume_run(const std::string& name, const Conduct& conduct, const Audience& audience);

// Where attempts work: --scratch if it is given, else TMPDIR if the suite can take its path.
fs::path scratch_parent(const fs::path& given);

}  // namespace app
