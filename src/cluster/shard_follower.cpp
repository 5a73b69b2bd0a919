#include "cluster/shard_follower.h"

namespace cluster {
namespace {

constexpr const char* kReport = "report.json";

// A listing, since an NFS client remembers for a minute that a name was not there.
bool lists(const fs::path& directory, const char* name) {
  std::error_code error;
  const fs::directory_iterator entries(directory, error);
  return std::any_of(begin(entries), end(entries),
                     [&](auto& entry) { return entry.path().filename() == name; });
}

}  // namespace

void ShardFollower::catch_up(const model::Listener& listener) {
  // Looked for first, so that the record read below is whole if it is there.
  const bool has_report = lists(directory_, kReport);
  try {
    store::read_news(directory_, position_, news_);
    if (!judge_ && !news_.attempts.empty()) {
      judge_.emplace(plan_ = store::read_header(directory_));
      last_good_.emplace(plan_, store::logs_in(directory_), earlier_);
      for (const auto& job : plan_.plan) jobs_[job.key] = &job;
    }
  } catch (const sys::Error&) {
    // A network mount can show a line before its bytes. Damage that lasts is reported by the merge.
    return;
  }
  reported_ = has_report;
  while (sick_gpus_told_ < news_.sick_gpus.size())
    listener(model::GpuFellSick{&news_.sick_gpus[sick_gpus_told_++]});
  while (attempts_told_ < news_.attempts.size()) tell(news_.attempts[attempts_told_++], listener);
}

void ShardFollower::forget_report() {
  fs::remove(directory_ / kReport);
  reported_ = false;
}

void ShardFollower::tell(model::Attempt& attempt, const model::Listener& listener) {
  const auto job = jobs_.find(attempt.job);
  if (job == jobs_.end()) return;
  last_good_->add_to(attempt);
  auto& attempts = attempts_[attempt.job];
  attempts.push_back(&attempt);
  const model::JobResult result = judge_->judge(*job->second, attempts);
  const auto counted = static_cast<int>(judge::counting(attempts).size());
  const bool again = counted == 0 || (judge_->is_worth_retrying(result) && counted <= plan_.settings.retries);
  if (!again) done_.insert(attempt.job);
  listener(model::AttemptFinished{&attempt, &result, again});
}

}  // namespace cluster
