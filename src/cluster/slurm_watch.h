#pragma once

#include "cluster/shard_follower.h"
#include "cluster/slurm_directory.h"
#include "live/execute_run.h"

namespace cluster {

// Keeps the shards of a run going on Slurm until each is finished or given up, or the run is stopped. The
// shards' files say what is done; the queue only says what is still under way.
class SlurmWatch {
 public:
  SlurmWatch(const model::Run& run, const fs::path& directory, Submission submission,
             const live::ExecutionOptions& execution, const live::RunObserver& observer);

  // Submits each shard that is neither finished nor in the queue. A refusal is thrown.
  void submit_unfinished();
  void follow();

  // Why the shard was left unfinished; empty if its own record says all.
  const std::string& why_ended(int index) const { return shards_.at(index - 1).why_ended; }
  const sys::Strings& remarks() const { return remarks_; }

 private:
  struct Shard {
    Shard(int number, fs::path directory, hindsight::Sources earlier)
        : index(number), follower(std::move(directory), std::move(earlier)) {}

    int index;
    ShardFollower follower;
    bool under_way = false;
    int submissions = 0;
    std::optional<Task> task;
    std::string why_ended;
  };

  void submit(const std::vector<int>& indexes);
  void read_records();
  void read_queue();
  void note_task(Shard& shard, const Task& task);
  bool may_start_again(Shard& shard);
  void stop(const std::string& reason);
  void show_progress() const;
  std::string name_of(const Shard& shard) const;
  bool any_under_way() const;

  size_t jobs_;
  SlurmDirectory directory_;
  Submission submission_;
  const live::ExecutionOptions& execution_;
  const live::RunObserver& observer_;
  SlurmJobs slurm_;
  std::deque<Shard> shards_;
  sys::Strings remarks_;
  sys::Strings unshown_;
  bool failure_seen_ = false;
  std::optional<double> silent_since_;
};

}  // namespace cluster
