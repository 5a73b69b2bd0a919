#include "cluster/slurm_directory.h"

#include "cluster/shards.h"
#include "codec/json.h"
#include "sys/machine.h"

namespace cluster {
namespace {

constexpr int kFormat = 1;

constexpr std::string_view kScript = R"sh(#!/bin/sh
shard={shards}/$SLURM_ARRAY_TASK_ID
echo "$SLURM_JOB_ID $SLURMD_NODENAME" >>"$shard.starts" || exit 2
# Slurm requeues by itself, also while no submitter is watching.
[ "$(wc -l <"$shard.starts")" -le {most_starts} ] || exit 2
# A file server takes a while to free the lock of a node that died.
flock -w 180 "$shard/attempts.jsonl" true
rm -f "$shard/report.json"
exec {program} run --config /dev/null --resume "$shard" --jobs "{workers}" {flags}
)sh";

}  // namespace

bool SlurmDirectory::exists() const { return fs::exists(root_ / store::kSlurmRecord); }

Submission SlurmDirectory::read() const {
  const std::string source = root_ / store::kSlurmRecord;
  const codec::Json json = codec::parse(sys::read_text(source, sys::kMegabyte), source);
  codec::require_format(json, kFormat, source);
  const Submission submission = codec::reading(source, [&] {
    Submission read;
    json.at("shards").get_to(read.shards);
    json.at("retries").get_to(read.retries);
    read.resources = {json.at("partition"), json.at("account"), json.at("time"),
                      json.at("gpus"),      json.at("cpus"),    json.at("options").get<sys::Strings>()};
    read.cluster = json.at("cluster");
    read.baseline = json.at("baseline");
    return read;
  });
  if (submission.shards < 1 || submission.shards > kMostShards)
    sys::fail("{} is malformed: it has no usable number of shards", source);
  return submission;
}

void SlurmDirectory::write(const Submission& submission) const {
  const Resources& resources = submission.resources;
  sys::write_file(root_ / store::kSlurmRecord, codec::dump({{"format", kFormat},
                                                            {"shards", submission.shards},
                                                            {"retries", submission.retries},
                                                            {"partition", resources.partition},
                                                            {"account", resources.account},
                                                            {"time", resources.time},
                                                            {"gpus", resources.gpus},
                                                            {"cpus", resources.cpus},
                                                            {"options", resources.options},
                                                            {"cluster", submission.cluster},
                                                            {"baseline", submission.baseline}},
                                                           codec::Layout::indented));
}

fs::path SlurmDirectory::write_script(const Submission& submission, const sys::Strings& flags) const {
  // Where Slurm does not confine a task, the task's affinity would show the whole node.
  const int cpus = submission.resources.cpus;
  fs::path script = fs::absolute(shards() / "task.sh");
  sys::write_file(
      script, fmt::format(kScript, fmt::arg("shards", sys::shell_quote(fs::absolute(shards()).native())),
                          fmt::arg("most_starts", submission.retries + 1),
                          fmt::arg("program", sys::shell_quote(sys::own_program().native())),
                          fmt::arg("workers", cpus > 0 ? std::to_string(cpus) : "${SLURM_CPUS_ON_NODE:-1}"),
                          fmt::arg("flags", sys::shell_line(flags))));
  return script;
}

int SlurmDirectory::starts(int index) const {
  const std::string text = sys::read_if_there(shard(index) += ".starts");
  return static_cast<int>(std::count(text.begin(), text.end(), '\n'));
}

void SlurmDirectory::forget_starts(int index) const { fs::remove(shard(index) += ".starts"); }

}  // namespace cluster
