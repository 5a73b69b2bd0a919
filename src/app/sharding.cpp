#include "app/sharding.h"

#include "app/expectations.h"
#include "codec/run_text.h"
#include "runner/plan.h"
#include "sys/files.h"
#include "sys/machine.h"

namespace app {
namespace {

// The lists of choose_lists(), with nothing stored and no database made.
void read_lists(model::Run& run, sys::Strings files, const fs::path& database) {
  if (files.empty()) files = {fmt::format("{}{}", kListPrefix, kDefaultList)};
  if (std::error_code error; fs::equivalent(run.settings.suite, host::bundled_suite(), error))
    run.expectations = {read_list_file(sys::data_directory() / "xfail/bundled.json")};
  replace_lists(run, files, database);
  std::erase_if(run.expectations, [](const auto& list) { return list.entries.empty(); });
}

}  // namespace

model::History read_timings(const fs::path& path, model::Run& run) {
  if (path.empty()) return {};
  if (fs::exists(path))
    return codec::decode_history(sys::read_text(path, 64 * sys::kMegabyte), path.native());
  run.remarks.push_back(
      fmt::format("There is no timings file {}, so the shards were balanced by a guess.", path));
  return {};
}

model::Shard split_run(const PlannedRun& planned, int count, const model::History& history) {
  const model::Run& run = planned.run;
  return {
      .split = cluster::split_plan(run.plan, runner::estimate(run.plan, run.settings.suite, history), count),
      .suite_hash = cluster::hash_suite(run.settings.suite, run.plan),
      .gpu_required_if_found = planned.gpu_demand == GpuDemand::if_found};
}

PlannedRun plan_shard(RunRequest request, cluster::ShardNumber number, const fs::path& timings) {
  request.stored_expectations = false;
  const auto files = std::exchange(request.xfail_files, {});
  PlannedRun planned = plan_run(request);
  read_lists(planned.run, {files.begin(), files.end()}, request.conduct.database);
  model::Shard shard = split_run(planned, number.count, read_timings(timings, planned.run));
  shard.index = number.index;
  planned.run = cluster::shard_of(planned.run, std::move(shard));
  return planned;
}

}  // namespace app
