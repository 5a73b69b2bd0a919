#include "judge/transcripts.h"

#include <algorithm>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "judge/masks.h"

namespace judge {
namespace {

using model::Exchange;
using model::Transcript;
using Places = std::vector<std::optional<size_t>>;

constexpr size_t kLongestReply = 1000;
constexpr size_t kLongestCommand = 300;
// Later failures are rarely read, and would swell the record.
constexpr size_t kMostFailures = 50;
// How far a command is sought among those that only one side sent.
constexpr size_t kFarthestLook = 100;
constexpr std::string_view kError = "ERROR";

std::string_view outcome_in(std::string_view result) { return result.substr(0, result.find(':')); }

// A check's name and ordinal, and the exchange after which it was reported.
using Reports = std::vector<std::pair<model::CheckId, size_t>>;

Reports checks_in(const Transcript& transcript) {
  Reports reports;
  std::map<std::string_view, int> seen;
  for (size_t at = 0; at < transcript.exchanges.size(); ++at) {
    for (const std::string_view result : transcript.exchanges[at].results) {
      if (outcome_in(result) == kError) continue;
      const std::string_view name = model::bare_name(result.substr(outcome_in(result).size()));
      reports.push_back({{name, seen[name]++}, at});
    }
  }
  return reports;
}

struct Pair {
  size_t good = 0;
  size_t bad = 0;
};

// The longest series of checks that both have in the same order, as the exchanges that they follow.
std::vector<Pair> shared_checks(const Transcript& good, const Transcript& bad) {
  const Reports theirs = checks_in(good);
  const std::map<model::CheckId, size_t> places(theirs.begin(), theirs.end());
  std::vector<std::pair<Pair, std::optional<size_t>>> links;
  // For each length, the link that ends such a series soonest.
  std::vector<size_t> ends;
  for (const auto& [check, at] : checks_in(bad)) {
    const auto place = places.find(check);
    if (place == places.end()) continue;
    const auto end = std::ranges::upper_bound(ends, place->second, {},
                                              [&](size_t link) { return links[link].first.good; });
    links.emplace_back(Pair{place->second, at}, end == ends.begin() ? std::nullopt : std::optional(end[-1]));
    (end == ends.end() ? ends.emplace_back() : *end) = links.size() - 1;
  }
  std::vector<Pair> series;
  for (auto link = ends.empty() ? std::nullopt : std::optional(ends.back()); link; link = links[*link].second)
    series.push_back(links[*link].first);
  std::ranges::reverse(series);
  return series;
}

void align_between(const Transcript& good, const Transcript& bad, Pair from, Pair to, Places& places) {
  for (; from.bad < to.bad; ++from.bad) {
    for (size_t at = from.good; at < std::min(to.good, from.good + kFarthestLook); ++at) {
      if (good.exchanges[at].command != bad.exchanges[from.bad].command) continue;
      places[from.bad] = at;
      from.good = at + 1;
      break;
    }
  }
}

// Either may have been shortened.
bool is_same_command(std::string_view one, std::string_view other) {
  const size_t compared =
      std::max(one.size(), other.size()) > kLongestCommand / 2 ? kLongestCommand / 2 : std::string::npos;
  return one.substr(0, compared) == other.substr(0, compared);
}

bool has_outcome(const Exchange& exchange, std::initializer_list<std::string_view> outcomes) {
  return std::ranges::any_of(exchange.results,
                             [&](const auto& result) { return sys::has(outcomes, outcome_in(result)); });
}

bool went_wrong(const Exchange& exchange) { return has_outcome(exchange, {"FAIL", "UNRESOLVED", kError}); }

std::string shown(std::string_view reply) {
  return reply.empty() ? "(no reply)" : sys::shorten(reply, kLongestReply);
}

model::Parting between_replies(const Exchange& good, const Exchange& bad) {
  const auto [one, other] = std::ranges::mismatch(good.reply, bad.reply);
  const std::string_view shared(good.reply.begin(), one);
  // Where one reply only goes on for longer, the line that both end in is shown too.
  const size_t line = shared.rfind('\n') + 1;
  return {.command = sys::shorten(bad.command, kLongestCommand),
          .good = shown(std::string_view(good.reply).substr(line)),
          .bad = shown(std::string_view(bad.reply).substr(line))};
}

// Up to here all was the same, and then the test itself took another way.
model::Parting between_commands(const Transcript& good, const Transcript& bad, Pair at) {
  const auto next = [](const Transcript& transcript, size_t place) {
    return place < transcript.exchanges.size()
               ? fmt::format("(next comes: {})",
                             sys::shorten(transcript.exchanges[place].command, kLongestCommand))
               : std::string("(no further command)");
  };
  return {.command = at.bad == 0 ? "" : sys::shorten(bad.exchanges[at.bad - 1].command, kLongestCommand),
          .good = next(good, at.good),
          .bad = next(bad, at.bad)};
}

std::optional<model::Parting> parting_of(const Transcript& good, const Transcript& bad,
                                         const Places& places) {
  const auto first_command = [](const Transcript& transcript) -> size_t {
    return !transcript.exchanges.empty() && transcript.exchanges[0].command.empty() ? 1 : 0;
  };
  // The suite asks its probes only in the first job that needs them. So commands that one side alone has part
  // the two only where nothing else does.
  std::optional<Pair> detour;
  Pair at{first_command(good), first_command(bad)};
  for (; at.bad < bad.exchanges.size(); ++at.bad) {
    const Exchange& own = bad.exchanges[at.bad];
    const auto place = places[at.bad];
    if (place != at.good && !detour) detour = at;
    if (place && good.exchanges[*place].reply != own.reply)
      return between_replies(good.exchanges[*place], own);
    if (went_wrong(own) && !place && !good.is_cut) return between_commands(good, bad, *detour);
    if (!place) continue;
    if (place == at.good) detour.reset();
    // What differs here is masked, and what comes later did not cause it.
    if (went_wrong(own) && !went_wrong(good.exchanges[*place])) {
      at.good = good.exchanges.size();
      break;
    }
    at.good = *place + 1;
  }
  if (!detour && at.good < good.exchanges.size()) detour = at;
  return detour && !good.is_cut && !bad.is_cut ? std::optional(between_commands(good, bad, *detour))
                                               : std::nullopt;
}

}  // namespace

Places align(const Transcript& good, const Transcript& bad) {
  Places places(bad.exchanges.size());
  Pair from;
  for (const Pair& check : shared_checks(good, bad)) {
    if (check.good < from.good || check.bad < from.bad) continue;
    // What comes just before a check is what it is about, whatever else one side sent before that.
    Pair to{check.good + 1, check.bad + 1};
    while (to.good > from.good && to.bad > from.bad &&
           good.exchanges[to.good - 1].command == bad.exchanges[to.bad - 1].command)
      places[--to.bad] = --to.good;
    align_between(good, bad, from, to, places);
    from = {check.good + 1, check.bad + 1};
  }
  align_between(good, bad, from, {good.exchanges.size(), bad.exchanges.size()}, places);
  return places;
}

Places exchanges_of_failures(const model::Attempt& attempt, const Transcript& own) {
  const Reports checks = checks_in(own);
  Places places(attempt.failures.size());
  size_t next_error = 0;
  for (size_t i = 0; i < std::min(places.size(), kMostFailures); ++i) {
    const model::Failure& failure = attempt.failures[i];
    const auto position = static_cast<size_t>(failure.position);
    if (failure.command.empty() || position > checks.size() || (own.is_cut && position == checks.size()))
      continue;
    const std::string command = masked(failure.command);
    const size_t end = position < checks.size() ? checks[position].second + 1 : own.exchanges.size();
    // One command can fail several checks.
    for (size_t at = position == 0 ? 0 : checks[position - 1].second; at < end; ++at) {
      if (!is_same_command(own.exchanges[at].command, command)) continue;
      places[i] = at;
      if (failure.check || at < next_error || !has_outcome(own.exchanges[at], {kError})) continue;
      next_error = at + 1;
      break;
    }
  }
  return places;
}

void add_last_good(model::Attempt& attempt, const Transcript& own, const Transcript& good,
                   const model::GoodRun& run) {
  const Places counterparts = align(good, own);
  attempt.parting = parting_of(good, own, counterparts);
  if (attempt.parting) attempt.parting->run = run;
  const Places places = exchanges_of_failures(attempt, own);
  for (size_t i = 0; i < places.size(); ++i) {
    const auto place = places[i] ? counterparts[*places[i]] : std::nullopt;
    // An expected failure of that run is no good reply.
    if (place && !went_wrong(good.exchanges[*place]) &&
        !has_outcome(good.exchanges[*place], {"XFAIL", "KFAIL"}))
      attempt.failures[i].last_good = model::GoodReply{run, shown(good.exchanges[*place].reply)};
  }
}

}  // namespace judge
