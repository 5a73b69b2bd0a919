#pragma once

#include "sys/process.h"

// Slurm's commands. Nothing here needs accounting, which a cluster may have off.
namespace cluster {

// What each task asks for. An empty field leaves the cluster's default.
struct Resources {
  std::string partition;
  std::string account;
  std::string time;
  // "1", "mi300x:2".
  std::string gpus;
  int cpus = 0;
  // More arguments for sbatch.
  sys::Strings options;
};

// A task of a job array that has not yet left the queue.
struct Task {
  int index = 0;
  // "1234_5".
  std::string id;
  // Slurm's word: PENDING, RUNNING, COMPLETING.
  std::string state;
  std::string node;
  // While it is pending, all that it may go to: "a,b".
  std::string partition;
  // Why it is pending.
  std::string reason;

  bool operator==(const Task&) const = default;
};

// The job arrays of one run. They are known by a name that holds the run's id, so even one whose
// submitter died before it learnt the job's number is found again.
class SlurmJobs {
 public:
  // `cluster` is what cluster() gave an earlier process.
  SlurmJobs(const std::string& run_id, std::string cluster);

  // Returns the number of the array. Task I logs to `logs`/I.log. A refusal is thrown with the flag to use.
  std::string submit(const fs::path& script, const std::vector<int>& indexes, const Resources& resources,
                     const fs::path& logs);
  std::vector<Task> tasks() const;
  // Cancels the run's arrays, by number.
  void cancel_all() const;
  void cancel(const sys::Strings& ids) const;

  // Empty unless the jobs went to another cluster than the local one.
  const std::string& cluster() const { return cluster_; }

 private:
  std::string ask(sys::Strings argv) const;

  std::string name_;
  std::string cluster_;
  sys::Strings submitted_;
};

void require_slurm();

// The reading of squeue's output, which may hold warnings too.
std::vector<Task> parse_tasks(std::string_view text);
// Slurm took the task though its one partition, its account or its QOS does not allow it, and will leave it
// pending.
bool can_never_start(const Task& task);
// What to do about something that Slurm said, such as "give --slurm-account NAME"; empty if we do not know.
std::string cure_for(std::string_view refusal);

}  // namespace cluster
