#include "runner/scheduler.h"

#include <condition_variable>
#include <utility>

#include "judge/job_judge.h"
#include "runner/attempt_task.h"
#include "runner/next_attempt.h"
#include "runner/run_resources.h"
#include "runner/second_asking.h"
#include "runner/tool_check.h"
#include "sys/clock.h"
#include "sys/signals.h"

namespace runner {
namespace {

using model::Standing;
using model::Status;

constexpr std::chrono::milliseconds kTick(250);
// A test that wedges each device it touches must not take the whole node down.
constexpr int kMostGpusSickened = 2;

struct JobState {
  const model::Job* job = nullptr;
  std::vector<const model::Attempt*> attempts;
  double estimate = 0;
  double not_before = 0;
  int gpus_sickened = 0;
  // Of the attempt that started last.
  int last_number = 0;
};

struct Running {
  JobState* state = nullptr;
  Assignment assignment;
  double started = 0;
  std::atomic<Activity> activity = Activity::computing;
  std::atomic<bool> finished = false;
  AttemptOutcome outcome;
  std::exception_ptr error;
  // Last, so that it is joined before the rest is destroyed.
  std::jthread thread;
};

class Scheduler {
 public:
  Scheduler(model::Run& run, const Options& options, const model::Listener& listener)
      : run_(run),
        options_(options),
        emit_(listener),
        judge_(run),
        resources_(run, judge_.matcher(), options.scratch, options.run_directory, options.workers,
                   options.cache,
                   [this] { return stopping_ || sys::stop_requested() || is_past_deadline(); }),
        context_(resources_.context()),
        gpus_(context_.gpus),
        retries_left_(run.settings.retry_budget) {}

  // An error leaves through here too, and must not wait for attempts to end by themselves.
  ~Scheduler() { stopping_ = true; }

  void run() {
    queue_undecided_jobs();
    if (!std::exchange(run_.stopped, "").empty()) emit_(model::Stopped{});
    set_tool_check_due(context_.driver.probes());
    if (const auto& complaint = context_.builds.complaint(); !complaint.empty()) remark(complaint);
    check_tools_first();
    while (!running_.empty() || (!stopping_ && !queue_.empty())) {
      if (sys::stop_requested()) stop("interrupted");
      if (is_past_deadline()) stop("past the deadline");
      if (!stopping_) start_attempts();
      report_progress();
      wait_for_change();
      pass_on_gpu_news();
      collect_attempts();
    }
    pass_on_gpu_news();
    // A stopped run that is not green anyway has the check when it is resumed.
    if (is_experiment() || (stopping_ && !could_pass())) return;
    ToolsAtTheEnd tools = check_tools_at_the_end(context_, run_, options_.workers);
    for (auto& broken : tools.broken) {
      add_broken_tools(run_, std::move(broken));
      emit_(model::ToolsBroke{&run_.broken_tools.back()});
    }
    for (const auto& text : tools.remarks) remark(text);
    set_tool_check_due(false);
  }

 private:
  void set_tool_check_due(bool due) {
    if (std::exchange(run_.tool_check_due, due) != due) emit_(model::ToolCheckDue{due});
  }

  void check_tools_first() const {
    // Whoever reproduces a failure wants to see it, even if it is one of the set-up.
    if (run_.origin == model::Origin::repro && !is_experiment()) return;
    std::vector<const model::Job*> jobs;
    for (const auto& [rank, state] : queue_) jobs.push_back(state->job);
    require_working_tools(context_, jobs, options_.workers);
  }

  bool could_pass() const {
    return std::ranges::all_of(jobs_, [&](const auto& job) {
      const model::JobResult result = judge_.judge(*job.second.job, job.second.attempts);
      return result.status != Status::not_run && !result.fails_run;
    });
  }

  bool is_experiment() const { return options_.tries > 0; }

  bool is_past_deadline() const { return options_.deadline && sys::steady_time() >= *options_.deadline; }

  void queue_undecided_jobs() {
    for (const auto& job : run_.plan) {
      const auto estimate = options_.estimates.find(job.key);
      jobs_[job.key] = {.job = &job, .estimate = estimate == options_.estimates.end() ? 1 : estimate->second};
    }
    for (const auto& attempt : run_.attempts) {
      if (const auto job = jobs_.find(attempt.job); job != jobs_.end()) {
        job->second.attempts.push_back(&attempt);
        job->second.last_number = attempt.number;
      }
    }
    for (const auto& job : run_.plan) {
      JobState& state = jobs_[job.key];
      if (!queue_if_needed(state, judge_.judge(job, state.attempts))) ++done_;
      for (int round = 1; round < options_.tries && job.left_out.empty(); ++round)
        queue_.emplace(round, &state);
    }
  }

  // The queue is ordered by how many attempts a job has had, so first attempts go first.
  bool queue_if_needed(JobState& state, const model::JobResult& result) {
    const size_t counted = judge::counting(state.attempts).size();
    if (state.gpus_sickened >= kMostGpusSickened) return false;
    if (counted > 0 || result.status != Status::not_run) {
      if (!judge_.is_worth_retrying(result) || static_cast<int>(counted) > run_.settings.retries)
        return false;
      if (state.attempts.back()->standing == Standing::counts && retries_left_-- <= 0) {
        if (retries_left_ == -1)
          remark(fmt::format("The budget of {} retries was used up (--retry-budget).",
                             run_.settings.retry_budget));
        return false;
      }
    }
    state.not_before = sys::steady_time() + run_.settings.retry_delay * static_cast<double>(counted);
    // Stopping at the first failure means knowing soon whether it is one.
    queue_.emplace(options_.fail_fast ? -static_cast<int>(counted) : static_cast<int>(counted), &state);
    return true;
  }

  // An attempt that waits for a device, or has one, leaves its core to others; but one worker means serial.
  bool has_free_worker() const {
    return std::ranges::count_if(running_, [&](const Running& one) {
             return one.activity == Activity::computing ||
                    (one.activity == Activity::on_gpu && options_.workers == 1);
           }) < options_.workers;
  }

  void start_attempts() {
    const double now = sys::steady_time();
    for (auto next = queue_.begin(); next != queue_.end() && has_free_worker();) {
      JobState& state = *next->second;
      const bool needs_device = state.job->gpu != model::GpuNeed::none && !gpus_.empty();
      if (needs_device && !gpus_.can_ever_place(state.job->gpu)) {
        ++done_;
        next = queue_.erase(next);
      } else if (auto assignment = now < state.not_before ? std::nullopt : assign(state)) {
        start(state, std::move(*assignment));
        next = queue_.erase(next);
      } else {
        ++next;
      }
    }
  }

  std::optional<Assignment> assign(const JobState& state) {
    const auto counted =
        is_experiment() ? std::vector<const model::Attempt*>() : judge::counting(state.attempts);
    Assignment assignment{.job = state.job,
                          .number = state.last_number + 1,
                          .timeout = next_timeout(run_.settings, counted),
                          .deadline = options_.deadline};
    while (std::ranges::any_of(running_,
                               [&](auto& one) { return one.assignment.worker == assignment.worker; })) {
      ++assignment.worker;
    }
    if (gpus_.empty()) {
      // Such jobs all wait for the suite's one lock, and would otherwise all be started at once.
      if (state.job->gpu != model::GpuNeed::none && static_cast<int>(running_.size()) > options_.workers)
        return std::nullopt;
      return assignment;
    }
    if (run_.settings.gpu.probe_before_each_file) {
      const auto all = gpus_.all_devices();
      if (!all) return std::nullopt;
      assignment.probe_first = *all;
    }
    if (state.job->gpu == model::GpuNeed::none) return assignment;
    const gpu::DeviceRequest wanted = next_device_request(run_, *state.job, counted);
    auto placement = gpus_.place(wanted);
    if (!placement) return std::nullopt;
    assignment.placement = std::move(*placement);
    assignment.alone = wanted.alone;
    // A job is blamed for a second sick device only if that one was healthy just before.
    if (state.gpus_sickened > 0) assignment.probe_first = assignment.placement;
    return assignment;
  }

  void start(JobState& state, Assignment assignment) {
    Running& running = running_.emplace_back();
    state.last_number = assignment.number;
    running.state = &state;
    running.assignment = std::move(assignment);
    running.started = sys::steady_time();
    running.thread = std::jthread([this, &running] {
      try {
        const OnActivity on_activity = [&](Activity activity) {
          if (running.activity.exchange(activity) != activity) signal_change();
        };
        running.outcome = is_experiment() ? run_process(context_, running.assignment, on_activity)->keep()
                                          : run_attempt(context_, running.assignment, on_activity);
        options_.amend(running.outcome.attempt);
      } catch (...) {
        running.error = std::current_exception();
      }
      running.finished = true;
      signal_change();
    });
  }

  void signal_change() {
    const std::lock_guard lock(mutex_);
    changed_ = true;
    change_.notify_one();
  }

  void wait_for_change() {
    std::unique_lock lock(mutex_);
    // Nothing signals the end of the first probes.
    change_.wait_for(lock, gpus_.empty() ? kTick : kTick / 10, [&] { return changed_; });
    changed_ = false;
  }

  void collect_attempts() {
    for (auto running = running_.begin(); running != running_.end();) {
      if (!running->finished) {
        ++running;
        continue;
      }
      if (running->error) std::rethrow_exception(running->error);
      gpus_.vacate(running->assignment.placement);
      record(*running->state, std::move(running->outcome));
      running = running_.erase(running);
    }
  }

  void record(JobState& state, AttemptOutcome outcome) {
    const model::Attempt& attempt = run_.attempts.emplace_back(std::move(outcome.attempt));
    state.attempts.push_back(&attempt);
    state.gpus_sickened += outcome.sickened_gpu ? 1 : 0;
    seconds_taken_ += attempt.seconds;
    seconds_estimated_ += state.estimate;
    if (attempt.standing == Standing::interrupted)
      stop(is_past_deadline() ? "past the deadline" : "interrupted");
    pass_on_gpu_news();
    const model::JobResult result =
        judge_.judge(*state.job, is_experiment() ? std::vector{&attempt} : state.attempts);
    const bool again = !stopping_ && !is_experiment() && queue_if_needed(state, result);
    if (!again) ++done_;
    emit_(model::AttemptFinished{&attempt, &result, again});
    if (!again && options_.fail_fast && result.fails_run) stop("stopped at the first failure (--fail-fast)");
  }

  void pass_on_gpu_news() {
    gpu::Pool::News news = gpus_.take_news();
    if (news.probe_passed && !std::exchange(run_.probe_passed, true)) emit_(model::ProbePassed{});
    for (auto& text : news.remarks) remark(text);
    for (auto& sick : news.sick) {
      emit_(model::GpuFellSick{&run_.sick_gpus.emplace_back(std::move(sick))});
      if (run_.settings.gpu.probe_before_each_file) stop("a GPU failed the sanity check");
    }
  }

  void remark(const std::string& text) {
    run_.remarks.push_back(text);
    emit_(model::Remarked{text});
  }

  void stop(const std::string& reason) {
    if (stopping_.exchange(true)) return;
    run_.stopped = reason;
    emit_(model::Stopped{reason});
  }

  void report_progress() {
    const double now = sys::steady_time();
    if (now - last_progress_ < 0.2) return;
    last_progress_ = now;
    model::Progress progress{.done = done_, .total = run_.plan.size() * std::max(options_.tries, 1)};
    // Estimates are scaled by how they have held so far on this machine.
    const double scale = seconds_estimated_ > 0 ? seconds_taken_ / seconds_estimated_ : 1;
    double work = 0;
    for (const auto& [rank, state] : queue_) work += state->estimate * scale;
    for (const auto& running : running_) {
      progress.running.push_back(running.state->job->key);
      work += std::max(0.0, running.state->estimate * scale - (now - running.started));
    }
    if (seconds_estimated_ > 0) progress.seconds_left = work / options_.workers;
    emit_(progress);
  }

  model::Run& run_;
  const Options& options_;
  const model::Listener& emit_;
  judge::JobJudge judge_;
  std::atomic<bool> stopping_ = false;
  RunResources resources_;
  const RunContext& context_;
  gpu::Pool& gpus_;
  int retries_left_;
  std::map<model::JobKey, JobState> jobs_;
  std::multimap<int, JobState*> queue_;
  size_t done_ = 0;
  double seconds_taken_ = 0;
  double seconds_estimated_ = 0;
  double last_progress_ = 0;
  std::mutex mutex_;
  std::condition_variable change_;
  bool changed_ = false;
  // Last, so that its threads end before what they use.
  std::list<Running> running_;
};

}  // namespace

void execute(model::Run& run, const Options& options, const model::Listener& listener) {
  Scheduler(run, options, listener).run();
}

}  // namespace runner
