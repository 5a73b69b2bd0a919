#pragma once

#include <set>

#include "hindsight/last_good.h"
#include "judge/job_judge.h"
#include "store/run_directory.h"

namespace cluster {

// Watches the directory of a shard that runs on another machine, and tells its news as the runner would.
class ShardFollower {
 public:
  ShardFollower(fs::path directory, hindsight::Sources earlier)
      : directory_(std::move(directory)), earlier_(std::move(earlier)) {}
  ShardFollower(const ShardFollower&) = delete;
  ShardFollower& operator=(const ShardFollower&) = delete;

  void catch_up(const model::Listener& listener);
  // Before the shard is started again.
  void forget_report();

  // The shard's last process wrote its report, and nothing had stopped it.
  bool finished() const { return reported_ && news_.stopped.empty(); }
  size_t jobs_done() const { return done_.size(); }

 private:
  void tell(model::Attempt& attempt, const model::Listener& listener);

  fs::path directory_;
  hindsight::Sources earlier_;
  store::ReadPosition position_;
  // Only its attempts and events.
  model::Run news_;
  size_t attempts_told_ = 0;
  size_t sick_gpus_told_ = 0;
  // Read once there is an attempt, since only then does it hold the node's GPUs.
  model::Run plan_;
  std::map<model::JobKey, const model::Job*> jobs_;
  std::optional<judge::JobJudge> judge_;
  std::optional<hindsight::LastGood> last_good_;
  std::map<model::JobKey, std::vector<const model::Attempt*>> attempts_;
  std::set<model::JobKey> done_;
  bool reported_ = false;
};

}  // namespace cluster
