#include "cluster/sharding.h"

#include "codec/run_text.h"
#include "runner/plan.h"
#include "sys/files.h"
#include "sys/machine.h"
#include "xfail/expectations.h"

namespace cluster {
namespace {

// The lists of choose_lists(), with nothing stored and no database made.
void read_lists(model::Run& run, sys::Strings files, const fs::path& database) {
  if (files.empty()) files = {fmt::format("{}{}", xfail::kListPrefix, xfail::kDefaultList)};
  if (std::error_code error; fs::equivalent(run.settings.suite, host::bundled_suite(), error))
    run.expectations = {xfail::read_list_file(sys::data_directory() / "xfail/bundled.json")};
  xfail::replace_lists(run, files, database);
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

model::Shard split_run(const live::PlannedRun& planned, int count, const model::History& history) {
  const model::Run& run = planned.run;
  return {.split = split_plan(run.plan, runner::estimate(run.plan, run.settings.suite, history), count),
          .gpu_required_if_found = planned.gpu_demand == live::GpuDemand::if_found};
}

live::PlannedRun plan_shard(live::RunRequest request, ShardNumber number, const fs::path& timings) {
  request.stored_expectations = false;
  const auto files = std::exchange(request.xfail_files, {});
  live::PlannedRun planned = live::plan_run(request);
  read_lists(planned.run, {files.begin(), files.end()}, request.execution.database);
  model::Shard shard = split_run(planned, number.count, read_timings(timings, planned.run));
  shard.index = number.index;
  planned.run = shard_of(planned.run, std::move(shard));
  return planned;
}

}  // namespace cluster
