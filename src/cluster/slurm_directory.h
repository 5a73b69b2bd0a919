#pragma once

#include "cluster/slurm.h"
#include "store/run_directory.h"

// What a run on Slurm adds to its directory, which every node must see:
//
//   slurm.json        what a later submitter needs in order to go on
//   shards/task.sh    the batch script
//   shards/I/         shard I: a run directory, made by the submitter and finished by its tasks
//   shards/I.log      what those tasks, and Slurm, printed
//   shards/I.starts   a line for each time that one of them started
namespace cluster {

struct Submission {
  int shards = 0;
  // How often a shard may be started again, by Slurm or by us.
  int retries = 3;
  Resources resources;
  std::string cluster;
  // A baseline that can be looked up only once the nodes' GPUs are known.
  std::string baseline;
};

class SlurmDirectory {
 public:
  explicit SlurmDirectory(const fs::path& run_directory) : root_(run_directory) {}

  bool exists() const;
  Submission read() const;
  void write(const Submission& submission) const;
  // Writes the script that runs `dejaroc run --resume SHARD FLAGS...`, and returns its path.
  fs::path write_script(const Submission& submission, const sys::Strings& flags) const;

  fs::path shards() const { return store::shards_directory(root_); }
  fs::path shard(int index) const { return store::shard_directory(root_, index); }
  fs::path log(int index) const { return shard(index) += ".log"; }
  int starts(int index) const;
  void forget_starts(int index) const;

 private:
  fs::path root_;
};

}  // namespace cluster
