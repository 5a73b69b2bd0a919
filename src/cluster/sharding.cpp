#include "cluster/sharding.h"

#include "codec/run_text.h"
#include "runner/plan.h"
#include "sys/files.h"
#include "sys/machine.h"
#include "xfail/expectations.h"
#include "xfail/missing_files.h"

namespace cluster {
namespace {

// A shard stores nothing, and makes no database.
void read_lists(model::Run& run, const std::vector<fs::path>& files, const fs::path& database) {
  run.expectations = xfail::choose_lists(files, run.settings.suite, database).lists;
  xfail::note_missing_files(run);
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
  read_lists(planned.run, files, request.execution.database);
  model::Shard shard = split_run(planned, number.count, read_timings(timings, planned.run));
  shard.index = number.index;
  planned.run = shard_of(planned.run, std::move(shard));
  return planned;
}

}  // namespace cluster
