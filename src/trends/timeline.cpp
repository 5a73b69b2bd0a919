#include "trends/timeline.h"

namespace trends {
namespace {

using model::Status;
using Results = std::vector<const PastResult*>;

bool says_nothing(const PastResult& result) {
  return result.status == Status::not_run || result.status == Status::skipped;
}

bool has_failures(const PastResult& result) {
  return result.status == Status::failed || result.status == Status::expected;
}

std::optional<Streak> newest_streak(const Results& results) {
  Streak streak;
  const PastResult* newest = nullptr;
  bool alike = true;
  for (const PastResult* result : results) {
    if (says_nothing(*result)) continue;
    // A failure that is news began where the job still had only its expected ones.
    const bool bad = newest != nullptr && newest->status == Status::failed ? result->status == Status::failed
                                                                           : has_failures(*result);
    if (!bad) {
      (newest == nullptr ? streak.ended_by : streak.last_good) = result;
      if (newest != nullptr) break;
      continue;
    }
    if (newest == nullptr) newest = result;
    alike = alike && result->signature == newest->signature;
    if (alike) streak.first_alike = result;
    streak.first_bad = result;
    ++streak.runs;
  }
  return newest == nullptr ? std::nullopt : std::optional(streak);
}

const PastResult* good_result_before(const PastResult* bad, const PastResult* end) {
  const PastResult* earlier = std::find_if(bad + 1, end, [&](const PastResult& result) {
    return result.configuration.toolchain == bad->configuration.toolchain &&
           result.configuration.board == bad->configuration.board && !says_nothing(result);
  });
  return earlier == end || has_failures(*earlier) ? nullptr : earlier;
}

}  // namespace

std::vector<Series> series_of(const std::vector<PastResult>& results) {
  std::vector<Series> all;
  std::map<model::Configuration, size_t> places;
  for (const auto& result : results) {
    const auto [place, is_new] = places.try_emplace(result.configuration, all.size());
    if (is_new) all.emplace_back();
    all[place->second].results.push_back(&result);
  }
  for (auto& series : all) {
    series.streak = newest_streak(series.results);
    if (series.streak && series.streak->last_good == nullptr)
      series.streak->last_good =
          good_result_before(series.streak->first_bad, results.data() + results.size());
  }
  return all;
}

std::vector<Association> associations_in(const std::vector<PastResult>& results) {
  std::vector<Association> found;
  for (const Factor factor : model::all_of<Factor>()) {
    std::map<std::string_view, Rate> rates;
    for (const auto& result : results) {
      if (says_nothing(result) || result.attempts == 0) continue;
      Rate& rate = rates[factor == Factor::toolchain ? result.configuration.toolchain
                         : factor == Factor::gpu     ? result.configuration.gpu
                                                     : result.host];
      ++rate.tries;
      rate.failures += has_failures(result) || result.status == Status::flaky ? 1 : 0;
    }
    std::vector<Share> shares;
    shares.reserve(rates.size());
    for (const auto& [value, rate] : rates) shares.push_back({value, rate});
    if (auto association = find_association(factor, shares)) found.push_back(std::move(*association));
  }
  drop_explained(found);
  return found;
}

}  // namespace trends
