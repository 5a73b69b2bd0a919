#include "cluster/shards.h"

#include <charconv>
#include <cmath>
#include <set>

namespace cluster {
namespace {

// 0 unless the whole text is a number.
int number_in(std::string_view text) {
  text = sys::trim(text);
  int number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? number : 0;
}

}  // namespace

ShardNumber parse_shard_number(std::string_view text) {
  const auto parts = sys::split(text, '/');
  const ShardNumber number =
      parts.size() == 2 ? ShardNumber{number_in(parts[0]), number_in(parts[1])} : ShardNumber{0, 0};
  if (number.index < 1 || number.index > number.count || number.count > kMostShards) {
    sys::fail<sys::UsageError>("--shard takes I/N, with I from 1 to N and N at most {}, not \"{}\"",
                               kMostShards, sys::shorten(text, 80));
  }
  return number;
}

Split split_plan(std::vector<model::Job> plan, const std::map<model::JobKey, double>& seconds, int count) {
  // Whole milliseconds add up alike on every machine.
  const auto weight = [&](const model::Job& job) -> int64_t {
    return job.left_out.empty() ? std::llround(std::clamp(seconds.at(job.key), 0.001, 1e6) * 1000) : 0;
  };
  const auto rank = [&](const model::Job& job) {
    return std::tuple<bool, int64_t, const model::JobKey&>(job.gpu == model::GpuNeed::none, -weight(job),
                                                           job.key);
  };
  std::ranges::sort(plan, [&](auto& a, auto& b) { return rank(a) < rank(b); });

  Split split(count);
  std::vector<int64_t> loads(count);
  for (auto& job : plan) {
    const auto lightest = std::min_element(loads.begin(), loads.end());
    *lightest += weight(job);
    split[lightest - loads.begin()].push_back(std::move(job));
  }
  for (auto& jobs : split) std::ranges::sort(jobs, [](auto& a, auto& b) { return a.key < b.key; });
  return split;
}

model::Run shard_of(const model::Run& whole, model::Shard shard) {
  std::set<model::JobKey> own;
  for (const auto& job : shard.split.at(shard.index - 1)) own.insert(job.key);
  model::Run run = whole;
  std::erase_if(run.plan, [&](const model::Job& job) { return !own.contains(job.key); });
  std::erase_if(run.baseline, [&](const model::Attempt& attempt) { return !own.contains(attempt.job); });
  run.shard = std::move(shard);
  return run;
}

}  // namespace cluster
