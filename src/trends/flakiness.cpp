#include "trends/flakiness.h"

#include <cmath>

namespace trends {
namespace {

// lgamma itself writes to a global, and the server asks from several threads.
double log_factorial(int n) {
  int sign = 0;
  return lgamma_r(n + 1.0, &sign);
}

double log_choose(int n, int k) { return log_factorial(n) - log_factorial(k) - log_factorial(n - k); }

// The chance that `there` gets at least its number of failures, if they fall on all tries alike.
double chance_of(const Rate& there, const Rate& all) {
  const int elsewhere = all.tries - there.tries;
  double sum = 0;
  for (int failures = there.failures; failures <= std::min(there.tries, all.failures); ++failures) {
    const double term =
        std::exp(log_choose(there.tries, failures) + log_choose(elsewhere, all.failures - failures) -
                 log_choose(all.tries, all.failures));
    sum += term;
    if (term <= sum * 1e-6) break;
  }
  return sum;
}

}  // namespace

Interval Rate::interval() const {
  if (tries == 0) return {};
  constexpr double kZ = 1.959964;
  const double pull = kZ * kZ / tries;
  const double centre = (value() + pull / 2) / (1 + pull);
  const double half = kZ * std::sqrt((value() * (1 - value()) + pull / 4) / tries) / (1 + pull);
  return {failures == 0 ? 0 : centre - half, failures == tries ? 1 : centre + half};
}

std::optional<Association> find_association(Factor factor, std::span<const Share> shares) {
  constexpr int kFewestFailures = 3;
  Rate all;
  for (const auto& share : shares) all = {all.failures + share.rate.failures, all.tries + share.rate.tries};
  std::optional<Association> best;
  double least_chance = 0.01 / static_cast<double>(std::max<size_t>(shares.size(), 1));
  for (const auto& [value, there] : shares) {
    const Rate elsewhere{all.failures - there.failures, all.tries - there.tries};
    // With thousands of runs, even a difference that is of no use is no chance.
    const bool stands_out = elsewhere.tries > 0 && there.value() >= 2 * elsewhere.value();
    if (value.empty() || there.failures < kFewestFailures || !stands_out) continue;
    if (const double chance = chance_of(there, all); chance < least_chance) {
      least_chance = chance;
      best = Association{factor, std::string(value), there, elsewhere};
    }
  }
  return best;
}

void drop_explained(std::vector<Association>& associations) {
  const auto explains = [](const Association& narrow, const Association& wide) {
    return narrow.factor != Factor::toolchain && wide.factor != Factor::toolchain &&
           narrow.there.failures >= 0.9 * wide.there.failures &&
           narrow.there.tries <= 0.75 * wide.there.tries;
  };
  const std::vector<Association> all = associations;
  std::erase_if(associations, [&](const Association& wide) {
    return std::ranges::any_of(all, [&](const Association& narrow) { return explains(narrow, wide); });
  });
}

void rank(std::vector<FlakyJob>& jobs) {
  const auto weight = [](const FlakyJob& job) {
    return std::pair(job.rate.interval().low, job.wasted_seconds);
  };
  std::ranges::sort(jobs, [&](const FlakyJob& a, const FlakyJob& b) {
    return weight(a) != weight(b) ? weight(a) > weight(b) : a.job < b.job;
  });
}

}  // namespace trends
