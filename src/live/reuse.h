#pragma once

#include <future>

#include "model/event.h"
#include "runner/inputs.h"
#include "store/database.h"

namespace live {

// Lets a job whose inputs have not changed stand on its earlier result. Every run works out its jobs' keys,
// in the background, so that any later one can use them.
class Reuse {
 public:
  Reuse(const model::Run& run, const fs::path& scratch);

  // Adds the earlier attempt of each such job to the run, if it is passed, skipped or expected there too.
  void take_earlier_results(const store::Database& database, model::Run& run, const fs::path& directory,
                            const model::Listener& listener);
  // Forgets the keys of jobs that went wrong. Keeps those of the others if this process made every attempt.
  enum class AttemptsSeen { all, part };
  void remember(const store::Database& database, const model::JudgedRun& judged, AttemptsSeen seen);

 private:
  std::shared_future<runner::InputKeys> inputs_;
};

}  // namespace live
