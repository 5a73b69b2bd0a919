#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/judgement.h"

// What each signature has cost over many runs, whether it is still there, and where it began. A run is named
// here by its place in time, from 0, and a file or a configuration by any number.
namespace trends {

struct Sighting {
  size_t run = 0;
  // Failed, flaky or expected.
  model::Status status = model::Status::failed;
  // Of the attempts that had the failure.
  double seconds = 0;
};

// The runs in which one signature led the failures of one file under one configuration.
struct Trail {
  std::string signature;
  int64_t file = 0;
  int64_t configuration = 0;
  // Oldest first, and never empty.
  std::vector<Sighting> sightings;
  // The last run in which the job had the signature behind another; 0 if there is none.
  size_t last_hidden = 0;

  const Sighting& last() const { return sightings.back(); }
};

struct Past {
  struct Track {
    model::Configuration configuration;
    std::vector<size_t> runs;
  };
  // When each run started.
  std::vector<double> started;
  std::map<int64_t, Track> tracks;
  // False if the run lacked the job, skipped it or did not get to it.
  std::function<bool(size_t run, int64_t file, int64_t configuration)> has_tested;
};

// From the most urgent.
enum class CauseState { failing, flaky, accepted };
constexpr auto names_of(CauseState /*tag*/) { return std::array{"failing", "flaky", "accepted"}; }

struct Urgency {
  bool present = true;
  CauseState state = CauseState::failing;

  auto operator<=>(const Urgency& other) const {
    return std::pair(!present, state) <=> std::pair(!other.present, other.state);
  }
  bool operator==(const Urgency&) const = default;
};

// A trail is gone once its job was tested without it, or 30 days before the newest run. One that comes and
// goes must stay away for 10 tries, and for three times its usual gap.
Urgency urgency_of(const Trail& trail, const Past& past);

struct Cost {
  // Those that have it now; for a cause that is gone, those that had it.
  size_t jobs = 0;
  size_t runs = 0;
  // One for each job in each run.
  size_t failures = 0;
  double seconds = 0;
};

struct Cause {
  Urgency urgency;
  Cost cost;
  // All that have its signature.
  std::vector<const Trail*> trails;
  // One for each job that Cost::jobs counts. The most urgent come first, and then the newest.
  std::vector<const Trail*> jobs;
  // Those that are as urgent as the cause, under any configuration.
  std::vector<const Trail*> leading;
};

// The most urgent first, and among equals those with the most failures. It points into the trails.
std::vector<Cause> rank_causes(const std::vector<Trail>& trails, const Past& past);

struct Onset {
  const Trail* trail = nullptr;
  // The first run of its newest stretch; for one that comes and goes, the first of all.
  size_t first = 0;
  // The last run before it that tested the job, if need be with other flags or GPUs or on another branch.
  // If none did, the run before.
  std::optional<size_t> without;
  bool was_tested_before = true;
};

Onset onset_of(const Cause& cause, const Past& past);

}  // namespace trends
