#include "cluster/slurm_watch.h"

#include <utility>

#include "judge/verdict.h"
#include "live/earlier_sources.h"
#include "report/wording.h"
#include "sys/clock.h"
#include "sys/signals.h"

namespace cluster {
namespace {

constexpr double kTick = 0.25;
// A controller serves the whole site, so a long run asks it seldom.
constexpr double kShortestPoll = 1;
constexpr double kLongestPoll = 30;
constexpr double kLongestOutage = 600;
// Slurm's usual time between SIGTERM and SIGKILL.
constexpr double kKillWait = 30;

std::string last_words(const fs::path& log) {
  if (!fs::exists(log))
    return fmt::format("it left no {}; --out must be on a file system that the nodes share", log);
  const std::string text = sys::read_tail(log, sys::kMegabyte);
  const auto lines = sys::lines(sys::trim(text));
  const auto error =
      std::find_if(lines.rbegin(), lines.rend(), [](auto line) { return sys::contains(line, "error: "); });
  if (lines.empty()) return fmt::format("{} is empty", log);
  return fmt::format("{} says \"{}\"", log, sys::shorten(error == lines.rend() ? lines.back() : *error, 300));
}

// As after a sick GPU; another node may do better.
bool has_unrun_jobs(const fs::path& shard) {
  const model::JudgedRun judged = judge::judged(store::read_run_directory(shard));
  return !judge::with_status(judged.judgement, model::Status::not_run).empty();
}

}  // namespace

SlurmWatch::SlurmWatch(const model::Run& run, const fs::path& directory, Submission submission,
                       const live::ExecutionOptions& execution, const live::RunObserver& observer)
    : jobs_(run.plan.size()),
      directory_(directory),
      submission_(std::move(submission)),
      execution_(execution),
      observer_(observer),
      slurm_(run.id, submission_.cluster) {
  for (int index = 1; index <= submission_.shards; ++index)
    shards_.emplace_back(index, directory_.shard(index), live::earlier_sources(run, execution))
        .follower.catch_up([](auto&&) {});
}

void SlurmWatch::submit_unfinished() {
  const auto tasks = slurm_.tasks();
  std::vector<int> indexes;
  for (auto& shard : shards_) {
    shard.follower.catch_up([](auto&&) {});
    if (shard.follower.finished() && !has_unrun_jobs(directory_.shard(shard.index))) continue;
    shard.under_way = true;
    directory_.forget_starts(shard.index);
    if (std::ranges::none_of(tasks, [&](auto& task) { return task.index == shard.index; }))
      indexes.push_back(shard.index);
  }
  try {
    submit(indexes);
  } catch (const sys::Error&) {
    // An sbatch that timed out may have been heard all the same.
    if (tasks.empty()) slurm_.cancel_all();
    throw;
  }
}

void SlurmWatch::submit(const std::vector<int>& indexes) {
  if (indexes.empty()) return;
  for (const int index : indexes) {
    Shard& shard = shards_[index - 1];
    shard.follower.forget_report();
    shard.task.reset();
    ++shard.submissions;
  }
  sys::Strings flags = {"--quiet"};
  if (execution_.fail_fast) flags.emplace_back("--fail-fast");
  if (!execution_.scratch.empty()) flags.push_back("--scratch=" + fs::absolute(execution_.scratch).native());
  const runner::CacheOptions& cache = execution_.cache;
  if (!cache.directory.empty()) flags.push_back("--cache-dir=" + fs::absolute(cache.directory).native());
  flags.push_back(fmt::format("--cache-size={}", cache.megabytes));
  if (cache.off) flags.emplace_back("--no-cache");
  if (cache.verify) flags.emplace_back("--verify-cache");
  const std::string array = slurm_.submit(directory_.write_script(submission_, flags), indexes,
                                          submission_.resources, fs::absolute(directory_.shards()));
  submission_.cluster = slurm_.cluster();
  directory_.write(submission_);
  unshown_.push_back(fmt::format(
      "submitted {} as Slurm job {}",
      indexes.size() == 1 ? name_of(shards_[indexes[0] - 1]) : sys::count_of(indexes.size(), "shard"),
      array));
}

void SlurmWatch::follow() {
  const double began = sys::steady_time();
  const auto deadline = live::stop_time(execution_.deadline);
  for (double next_poll = began; any_under_way(); sys::sleep_for(kTick)) {
    for (const auto& line : std::exchange(unshown_, {})) observer_.news(line);
    const double now = sys::steady_time();
    if (now >= next_poll) {
      read_queue();
      next_poll = now + std::clamp((now - began) / 20, kShortestPoll, kLongestPoll);
    }
    read_records();
    show_progress();
    if (!any_under_way()) return;
    if (sys::stop_requested()) return stop("interrupted");
    if (deadline && now >= *deadline) return stop("past the deadline");
    if (execution_.fail_fast && failure_seen_) return stop("stopped at the first failure (--fail-fast)");
  }
}

void SlurmWatch::read_records() {
  const model::Listener listener = [&](const model::Event& event) {
    const auto* finished = std::get_if<model::AttemptFinished>(&event);
    if (finished != nullptr && !finished->will_run_again && finished->result->fails_run) failure_seen_ = true;
    observer_.listener(event);
  };
  for (auto& shard : shards_) {
    if (!shard.under_way) continue;
    shard.follower.catch_up(listener);
    if (shard.follower.finished()) shard.under_way = false;
  }
}

void SlurmWatch::read_queue() {
  std::vector<Task> tasks;
  try {
    tasks = slurm_.tasks();
    silent_since_.reset();
  } catch (const sys::Error& error) {
    if (!silent_since_)
      observer_.news(fmt::format("{}; the tasks may be running all the same", error.what()));
    silent_since_ = silent_since_.value_or(sys::steady_time());
    if (sys::steady_time() - *silent_since_ < kLongestOutage) return;
    sys::fail("{}; once Slurm is back, go on with --resume {}", error.what(),
              directory_.shards().parent_path());
  }
  // After the queue, so that a task that is missing from it has written all that it ever will.
  read_records();
  std::vector<int> again;
  for (auto& shard : shards_) {
    if (!shard.under_way) continue;
    const auto task = std::ranges::find_if(tasks, [&](auto& one) { return one.index == shard.index; });
    if (task != tasks.end()) {
      note_task(shard, *task);
    } else if (may_start_again(shard)) {
      again.push_back(shard.index);
    }
  }
  try {
    submit(again);
  } catch (const sys::Error& error) {
    // It counts as a start, and is tried again at the next look.
    observer_.news(remarks_.emplace_back(sys::replace_all(error.what(), "\n", ": ")));
  }
}

void SlurmWatch::note_task(Shard& shard, const Task& task) {
  const auto before = std::exchange(shard.task, task);
  if (before == task) return;
  if (task.state == "RUNNING") return observer_.news(fmt::format("{} runs on {}", name_of(shard), task.node));
  if (task.state != "PENDING" || task.reason == "None") return;
  observer_.news(fmt::format("{} is pending: {}", name_of(shard), task.reason));
  if (can_never_start(task) && directory_.starts(shard.index) == 0 && shard.submissions <= 1) {
    slurm_.cancel_all();
    sys::fail(
        "the job can never start in the partition {} ({}), so it was cancelled; change --slurm-time, "
        "-j, --slurm-gpus, --slurm-account or --slurm-partition, in a new run or with --resume {}",
        task.partition, task.reason, directory_.shards().parent_path());
  }
  // Slurm holds such a task until someone releases it.
  if (sys::contains(task.reason, "launch failed")) slurm_.cancel({task.id});
}

bool SlurmWatch::may_start_again(Shard& shard) {
  if (execution_.fail_fast && failure_seen_) return false;
  const int starts = std::max(shard.submissions, directory_.starts(shard.index));
  if (starts <= submission_.retries) {
    observer_.news(
        fmt::format("{} ended early; {}", name_of(shard), last_words(directory_.log(shard.index))));
    remarks_.push_back(fmt::format("The task of {} ended early, and was submitted again.", name_of(shard)));
    return true;
  }
  shard.under_way = false;
  shard.why_ended = fmt::format("given up after {} on Slurm", sys::count_of(starts, "start"));
  remarks_.push_back(fmt::format("The tasks of {} never finished: {}.", name_of(shard),
                                 last_words(directory_.log(shard.index))));
  observer_.news(remarks_.back());
  return false;
}

void SlurmWatch::stop(const std::string& reason) {
  observer_.listener(model::Stopped{reason});
  for (auto& shard : shards_) {
    if (shard.under_way) shard.why_ended = reason;
  }
  double limit = sys::steady_time() + kKillWait;
  if (const auto deadline = live::stop_time(execution_.deadline))
    limit = std::min(limit, *deadline + std::min(execution_.deadline / 10, 1.0));
  try {
    slurm_.cancel_all();
    while (sys::steady_time() < limit && !slurm_.tasks().empty()) sys::sleep_for(2 * kTick);
  } catch (const sys::Error& error) {
    remarks_.push_back(fmt::format("Tasks of this run may still be on Slurm: {}.", error.what()));
  }
}

void SlurmWatch::show_progress() const {
  model::Progress progress{.total = jobs_};
  for (const auto& shard : shards_) {
    progress.done += shard.follower.jobs_done();
    // Which jobs a node is at is not on record, so the line reads "shard 2/8 [node5]".
    if (shard.under_way && shard.task && shard.task->state == "RUNNING")
      progress.running.push_back({name_of(shard), shard.task->node});
  }
  observer_.listener(progress);
}

std::string SlurmWatch::name_of(const Shard& shard) const {
  return fmt::format("shard {}/{}", shard.index, submission_.shards);
}

bool SlurmWatch::any_under_way() const {
  return std::ranges::any_of(shards_, [](const Shard& shard) { return shard.under_way; });
}

}  // namespace cluster
