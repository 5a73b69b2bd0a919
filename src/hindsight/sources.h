#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <string>

#include "store/runs.h"
#include "sys/clock.h"
#include "sys/waiting.h"

// What earlier runs say about a run's failures. It only reads, and no trouble with a source gets out: the
// run then does without.
namespace hindsight {

struct EarlierRun {
  model::Run run;
  store::LogSource files;
};

// Either may be empty, and either may throw.
struct Sources {
  // Null if there is none yet. It is let go after each question.
  std::function<std::shared_ptr<const store::Database>()> database;
  // The baseline, or a run that it has a result from.
  std::function<EarlierRun(const std::string& id)> baseline;
};

// Seconds to wait for a database that is busy, and for a server.
inline constexpr double kLockPatience = 1;
inline constexpr double kPatience = 5;

// Asks a source, and empties it if it fails or is slow, so that it costs a run no more than one wait.
template <typename Source, typename Question>
void ask(Source& source, double longest_wait, Question question) {
  if (!source) return;
  const sys::Hurry hurry(longest_wait);
  const double began = sys::steady_time();
  try {
    question();
    if (sys::steady_time() - began > kPatience) source = nullptr;
  } catch (const std::exception&) {
    source = nullptr;
  }
}

}  // namespace hindsight
