#include "trends/causes.h"

#include <algorithm>
#include <cstdint>
#include <set>
#include <span>
#include <string_view>
#include <tuple>

#include "sys/clock.h"

namespace trends {
namespace {

using model::Status;

constexpr double kForgotten = 30 * sys::kDay;
constexpr size_t kLeastQuietTries = 10;
constexpr size_t kQuietGaps = 3;
// With no retries, a flake shows only by coming back.
constexpr size_t kReturnsOfAFlake = 2;

// The runs of a configuration in [from, to).
std::span<const size_t> runs_between(const Past& past, int64_t configuration, size_t from, size_t to) {
  const std::vector<size_t>& runs = past.tracks.at(configuration).runs;
  return {std::ranges::lower_bound(runs, from), std::ranges::lower_bound(runs, to)};
}

// How many runs between these two tested the trail's job, up to `most`.
size_t tries_between(const Trail& trail, const Past& past, size_t after, size_t before, size_t most) {
  size_t tries = 0;
  for (const size_t run : runs_between(past, trail.configuration, after + 1, before)) {
    if (past.has_tested(run, trail.file, trail.configuration) && ++tries == most) break;
  }
  return tries;
}

// The runs in which it came back after its job had been without it, newest first, up to `most`.
std::vector<size_t> returns_of(const Trail& trail, const Past& past, size_t most) {
  std::vector<size_t> runs;
  for (size_t i = trail.sightings.size() - 1; i > 0 && runs.size() < most; --i) {
    if (tries_between(trail, past, trail.sightings[i - 1].run, trail.sightings[i].run, 1) > 0)
      runs.push_back(trail.sightings[i].run);
  }
  return runs;
}

size_t quiet_tries_needed(const Trail& trail, const Past& past) {
  const size_t span =
      runs_between(past, trail.configuration, trail.sightings[0].run, trail.last().run).size();
  return std::max(kLeastQuietTries, kQuietGaps * span / std::max<size_t>(trail.sightings.size() - 1, 1));
}

CauseState state_of(Status status) {
  return status == Status::failed  ? CauseState::failing
         : status == Status::flaky ? CauseState::flaky
                                   : CauseState::accepted;
}

Cause cause_of(const std::vector<const Trail*>& trails, const Past& past) {
  Cause cause{.trails = trails};
  std::vector<std::pair<Urgency, const Trail*>> ranked;
  std::vector<size_t> runs;
  for (const Trail* trail : trails) {
    ranked.emplace_back(urgency_of(*trail, past), trail);
    for (const Sighting& sighting : trail->sightings) {
      runs.push_back(sighting.run);
      cause.cost.seconds += sighting.seconds;
    }
  }
  cause.cost.failures = runs.size();
  std::ranges::sort(runs);
  cause.cost.runs = std::unique(runs.begin(), runs.end()) - runs.begin();

  std::ranges::stable_sort(ranked, [](const auto& a, const auto& b) {
    return std::tie(a.first, b.second->last().run) < std::tie(b.first, a.second->last().run);
  });
  cause.urgency = ranked[0].first;
  std::set<std::tuple<int64_t, std::string_view, std::string_view>> jobs;
  for (const auto& [urgency, trail] : ranked) {
    if (urgency.present != cause.urgency.present) break;
    if (urgency == cause.urgency) cause.leading.push_back(trail);
    const model::Configuration& configuration = past.tracks.at(trail->configuration).configuration;
    if (jobs.emplace(trail->file, configuration.toolchain, configuration.board).second)
      cause.jobs.push_back(trail);
  }
  cause.cost.jobs = cause.jobs.size();
  return cause;
}

size_t start_of(const Trail& trail, CauseState state, const Past& past) {
  const auto returns = returns_of(trail, past, kReturnsOfAFlake);
  const bool comes_and_goes = state == CauseState::flaky || returns.size() == kReturnsOfAFlake;
  return comes_and_goes || returns.empty() ? trail.sightings[0].run : returns[0];
}

std::optional<size_t> last_try(const Past& past, int64_t file, int64_t configuration, size_t before) {
  const auto runs = runs_between(past, configuration, 0, before);
  const auto found = std::find_if(runs.rbegin(), runs.rend(),
                                  [&](size_t run) { return past.has_tested(run, file, configuration); });
  return found == runs.rend() ? std::nullopt : std::optional(*found);
}

// Under another configuration, the job may have had the cause too. That run is then no contrast.
bool was_seen(const Cause& cause, int64_t file, int64_t configuration, size_t run) {
  return std::ranges::any_of(cause.trails, [&](const Trail* trail) {
    return trail->file == file && trail->configuration == configuration &&
           std::ranges::binary_search(trail->sightings, run, {}, &Sighting::run);
  });
}

}  // namespace

Urgency urgency_of(const Trail& trail, const Past& past) {
  const Sighting& last = trail.last();
  const CauseState state = state_of(last.status);
  const size_t end = past.started.size();
  const size_t seen = std::max(last.run, trail.last_hidden);
  if (past.started.back() - past.started[seen] > kForgotten) return {false, state};
  if (tries_between(trail, past, seen, end, 1) == 0) return {true, state};
  if (state != CauseState::flaky && returns_of(trail, past, kReturnsOfAFlake).size() < kReturnsOfAFlake)
    return {false, state};
  const size_t needed = quiet_tries_needed(trail, past);
  return {tries_between(trail, past, seen, end, needed) < needed, std::max(state, CauseState::flaky)};
}

std::vector<Cause> rank_causes(const std::vector<Trail>& trails, const Past& past) {
  std::map<std::string_view, std::vector<const Trail*>> by_signature;
  for (const Trail& trail : trails) by_signature[trail.signature].push_back(&trail);
  std::vector<Cause> causes;
  causes.reserve(by_signature.size());
  for (const auto& [signature, own] : by_signature) causes.push_back(cause_of(own, past));
  std::ranges::stable_sort(causes, [](const Cause& a, const Cause& b) {
    return std::tie(a.urgency, b.cost.failures, b.cost.jobs, b.jobs[0]->last().run) <
           std::tie(b.urgency, a.cost.failures, a.cost.jobs, a.jobs[0]->last().run);
  });
  return causes;
}

Onset onset_of(const Cause& cause, const Past& past) {
  Onset onset{.first = SIZE_MAX};
  for (const Trail* trail : cause.leading) {
    if (const size_t first = start_of(*trail, cause.urgency.state, past); first < onset.first)
      onset = {trail, first};
  }
  const Trail& trail = *onset.trail;
  onset.without = last_try(past, trail.file, trail.configuration, onset.first);
  if (onset.without) return onset;

  const model::Configuration& own = past.tracks.at(trail.configuration).configuration;
  bool had_it = false;
  for (const auto& [id, track] : past.tracks) {
    if (track.configuration.toolchain != own.toolchain || track.configuration.board != own.board) continue;
    if (const auto run = last_try(past, trail.file, id, onset.first); run > onset.without) {
      onset.without = run;
      had_it = was_seen(cause, trail.file, id, *run);
    }
  }
  if (had_it) return {onset.trail, onset.first};
  const auto earlier = runs_between(past, trail.configuration, 0, onset.first);
  onset.was_tested_before = onset.without.has_value();
  if (!onset.without && !earlier.empty()) onset.without = earlier.back();
  return onset;
}

}  // namespace trends
