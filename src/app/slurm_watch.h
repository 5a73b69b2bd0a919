#pragma once

#include "app/execute_run.h"
#include "app/shard_follower.h"
#include "cluster/slurm_directory.h"

namespace app {

// Keeps the shards of a run going on Slurm until each is finished or given up, or the run is stopped. The
// shards' files say what is done; the queue only says what is still under way.
class SlurmWatch {
 public:
  SlurmWatch(const model::Run& run, const fs::path& directory, cluster::Submission submission,
             const Conduct& conduct, const Audience& audience);

  // Submits each shard that is neither finished nor in the queue. A refusal is thrown.
  void submit_unfinished();
  void follow();

  // Why the shard was left unfinished; empty if its own record says all.
  const std::string& why_ended(int index) const { return shards_.at(index - 1).why_ended; }
  const sys::Strings& remarks() const { return remarks_; }

 private:
  struct Shard {
    Shard(int number, fs::path directory) : index(number), follower(std::move(directory)) {}

    int index;
    ShardFollower follower;
    bool under_way = false;
    int submissions = 0;
    std::optional<cluster::Task> task;
    std::string why_ended;
  };

  void submit(const std::vector<int>& indexes);
  void read_records();
  void read_queue();
  void note_task(Shard& shard, const cluster::Task& task);
  bool may_start_again(Shard& shard);
  void stop(const std::string& reason);
  void show_progress() const;
  std::string name_of(const Shard& shard) const;
  bool any_under_way() const;

  size_t jobs_;
  cluster::SlurmDirectory directory_;
  cluster::Submission submission_;
  const Conduct& conduct_;
  const Audience& audience_;
  cluster::SlurmJobs slurm_;
  std::deque<Shard> shards_;
  sys::Strings remarks_;
  sys::Strings unshown_;
  bool failure_seen_ = false;
  std::optional<double> silent_since_;
};

}  // namespace app
