#include "runner/attempt_task.h"

#include <fcntl.h>

#include <cmath>
#include <utility>

#include "dejagnu/log_text.h"
#include "judge/cut_off.h"
#include "runner/attempt_files.h"
#include "runner/attempt_locks.h"
#include "runner/attempt_results.h"
#include "runner/evidence.h"
#include "runner/masked_transcript.h"
#include "runner/sandbox.h"
#include "sys/clock.h"
#include "sys/hash.h"
#include "sys/machine.h"
#include "sys/signals.h"
#include "sys/waiting.h"

namespace runner {
namespace {

using dejagnu::Record;
using model::GpuNeed;
using model::Standing;

// Seconds without a result or a command. After the first, an attempt hangs unless it is computing, as in a
// compile. After the second it hangs whatever it does.
constexpr double kShortSilence = 2;
constexpr double kLongSilence = 30;
constexpr double kSlowPoll = 0.2;
// While locks are in play, each pause may be one in which a device stands idle.
constexpr double kQuickPoll = 0.01;

double to_milliseconds(double seconds) { return std::round(seconds * 1000) / 1000; }

// What a launcher started may outlive it, and must then not find the next attempt's files at its own paths.
std::string purpose_of(const RunContext& context, const Assignment& assignment) {
  const bool is_steady = context.settings.launcher.empty() || context.builds.is_on();
  return is_steady ? label_of(assignment.job->key) : sys::random_hex(16);
}

class RunningAttempt : public AttemptTask {
 public:
  RunningAttempt(const RunContext& context, const Assignment& assignment, const OnActivity& on_activity)
      : context_(context),
        assignment_(assignment),
        on_activity_(on_activity),
        sandbox_(context.settings, context.scratch_root, purpose_of(context, assignment),
                 assignment.placement.visible),
        launch_{assignment.job->key,
                assignment.placement.visible,
                sandbox_.directory(),
                assignment.tool_check,
                {.timeout = assignment.timeout,
                 .expects_skip = assignment.confirms_skip || !assignment.job->known_skips.empty()}},
        locks_(
            context.gpus, context.suite_locks, assignment.placement, launch_.job,
            context.settings.gpu.emulated.empty() ? AttemptLocks::Emulated::no : AttemptLocks::Emulated::yes),
        heard_(context, launch_),
        poll_(assignment.job->gpu == GpuNeed::none ? kSlowPoll : kQuickPoll) {
    attempt_ = {.job = launch_.job,
                .number = assignment.number,
                .host = sys::host_name(),
                .worker = assignment.worker,
                .started = to_milliseconds(sys::wall_time()),
                .timeout = assignment.timeout,
                .alone = assignment.alone,
                .text_hash = context.driver.text_hash(launch_.job)};
    for (const auto& gpu : assignment.placement.visible) attempt_.gpus.push_back(gpu.id);
    attempt_.gpu_kind = model::gpu_kind(assignment.placement.visible);
    if (context.settings.gpu.emulated.empty()) return;
    attempt_.gpus = {"emulated"};
    attempt_.gpu_kind = context.settings.gpu.emulated;
  }

  void run() {
    contain_errors([&] { execute(); });
    sandbox_.step_aside();
    launch_.scratch = sandbox_.directory();
  }

  model::Attempt& attempt() override { return attempt_; }

  void share_probes() override {
    // One wrong "no GPU" in the probe cache would skip every later GPU job.
    const bool saw_its_gpu = assignment_.job->gpu == GpuNeed::none ||
                             (passes_under_lease_ > 0 && assignment_.job->locking != model::GpuLocking::none);
    const bool healthy =
        attempt_.standing == Standing::counts && attempt_.complete && attempt_.failures.empty();
    if (healthy && saw_its_gpu) contain_errors([&] { context_.driver.learn_from(launch_); });
  }

  AttemptOutcome keep() override {
    share_probes();
    contain_errors([&] {
      if (started_) keep_attempt_files(launch_.scratch, context_.run_directory, context_.settings, attempt_);
    });
    attempt_.transcript = keep_transcript(transcript_, context_.run_directory);
    return {std::move(attempt_), sickened_gpu_};
  }

 private:
  // A test can wreck its own directory, and a disk can fill.
  void contain_errors(const std::function<void()>& step) {
    try {
      step();
    } catch (const SetUpError&) {
      throw;
    } catch (const std::exception& error) {
      locks_.release_all();
      attempt_.complete = false;
      attempt_.failures.push_back(
          {.kind = model::Kind::unfinished,
           .position = static_cast<int>(attempt_.checks.size()),
           .cause = dejagnu::apply_masks(error.what(), context_.driver.masks(launch_))});
    }
  }

  void execute() {
    // It keeps its worker meanwhile, or every job would start and then wait here.
    context_.gpus.examine(assignment_.probe_first, std::nullopt, context_.stopping);
    if (context_.gpus.is_sick(assignment_.probe_first)) attempt_.standing = Standing::spoiled;
    clock_ = sys::steady_time();
    if (holds_gpu_throughout()) locks_.request_gpu_throughout();
    while (may_go_on() && locks_.waiting() && !locks_.try_grant()) {
      on_activity_(Activity::waiting);
      sys::sleep_for(kQuickPoll);
      keep_time();
    }
    if (attempt_.standing != Standing::counts) return;
    started_ = true;

    const sys::Exit exit = watch_process();
    locks_.release_all();
    transcript_ = read_results(context_, launch_, heard_, exit, attempt_);
    attempt_.seconds = to_milliseconds(attempt_.seconds);
    attempt_.waited = to_milliseconds(attempt_.waited);
    attempt_.cpu_seconds = to_milliseconds(exit.cpu_seconds);
    sickened_gpu_ = settle_standing(exit);
    if (attempt_.standing == Standing::interrupted && (is_out_of_time() || exit.signalled_from_outside))
      judge::mark_cut(attempt_, last_moments_);
    if (assignment_.job->gpu == GpuNeed::none || !tested_something(attempt_)) return;
    attempt_.gpus_healthy = context_.gpus.vouches_for(assignment_.placement, context_.stopping);
    if (attempt_.gpus_healthy) attempt_.passes_on_gpu = passes_under_lease_;
  }

  // Behind a launcher the devices are on another machine, where we cannot see them.
  bool may_have_gpu() const { return !attempt_.gpus.empty() || !context_.settings.launcher.empty(); }

  bool holds_gpu_throughout() const {
    return assignment_.job->gpu == GpuNeed::throughout || assignment_.alone ||
           !context_.driver.asks_for_gpu() ||
           (assignment_.job->locking != model::GpuLocking::known && may_have_gpu());
  }

  bool may_go_on() {
    if (context_.stopping()) {
      attempt_.standing = Standing::interrupted;
    } else if (context_.gpus.is_sick(assignment_.placement)) {
      attempt_.standing = Standing::spoiled;
    }
    return attempt_.standing == Standing::counts;
  }

  // Waiting counts toward no timeout.
  void keep_time() {
    const double now = sys::steady_time();
    (locks_.waiting() ? attempt_.waited : attempt_.seconds) += now - std::exchange(clock_, now);
  }

  sys::Exit watch_process() {
    launch_.options.ports = sandbox_.lease_ports();
    // The check of the tools must see the compiler itself work.
    if (launch_.tool_check.empty())
      launch_.options.before_compiler = context_.builds.words_for(launch_.scratch);
    const sys::Command command = sandbox_.enclose(context_.driver.prepare(launch_));
    sys::open_file(context_.driver.followed_file(launch_), O_WRONLY | O_CREAT);
    sys::LineFollower follower(context_.driver.followed_file(launch_));
    sys::Process process(command, sys::open_file(launch_.output(), O_WRONLY | O_CREAT | O_APPEND));
    while (true) {
      on_activity_(locks_.waiting()     ? Activity::waiting
                   : locks_.holds_gpu() ? Activity::on_gpu
                                        : Activity::computing);
      const bool exited = process.wait(poll_).has_value();
      keep_time();
      if (heard_.follow(follower, [&](const Record& record) { react_to(record); }))
        last_heard_ = attempt_.seconds;
      const bool granted = locks_.try_grant();
      if (exited || !may_go_on()) break;
      if (granted) sys::write_file(launch_.scratch / fmt::format("dejaroc.grant.{}", ++grants_), "");
      const int limit =
          assignment_.file_timeout > 0 ? assignment_.file_timeout : context_.settings.file_timeout;
      if (attempt_.seconds > limit)
        heard_.cut_short(fmt::format("stopped at the file timeout of {} s", limit));
      if (!heard_.why_cut_short().empty()) {
        if (!heard_.is_capped())
          save_evidence(process.root(), heard_.why_cut_short(), kMostSecondsForEvidence, context_.stopping);
        break;
      }
    }
    look_for_hang(process);
    return process.stop();
  }

  // Unlike --fail-fast or an error, these may have come because of this attempt.
  bool is_out_of_time() const {
    return sys::stop_requested() || (assignment_.deadline && sys::steady_time() >= *assignment_.deadline);
  }

  void look_for_hang(sys::Process& process) {
    last_moments_ = {attempt_.seconds, attempt_.seconds - last_heard_};
    if (last_moments_.silent_seconds < kShortSilence || locks_.waiting()) return;
    last_moments_.hung = last_moments_.silent_seconds >= kLongSilence;
    if (attempt_.standing != Standing::interrupted || !is_out_of_time() || heard_.has_ended() ||
        !launch_.tool_check.empty() || process.wait(0))
      return;
    last_moments_.hung = last_moments_.hung || is_asleep(process.root());
    // The other half is for ending the processes, and for the reports.
    const double seconds = std::min(sys::Wait(INFINITY).seconds_left() / 2, kMostSecondsForEvidence);
    const bool signalled = sys::stop_requested();
    save_evidence(process.root(), judge::cause_of_cut(last_moments_), seconds,
                  [&] { return sys::stop_requested() != signalled; });
  }

  void react_to(const Record& record) {
    if (record.type == Record::Type::lock) {
      locks_.request(record.text);
      poll_ = kQuickPoll;
    } else if (record.type == Record::Type::unlock) {
      locks_.release(record.text);
    } else if (record.type == Record::Type::line && locks_.holds_gpu() && may_have_gpu()) {
      const auto result = dejagnu::parse_result(record.text);
      if (result && result->outcome == model::Outcome::pass) ++passes_under_lease_;
    }
  }

  void save_evidence(pid_t root, const std::string& why, double seconds,
                     const std::function<bool()>& cancelled) {
    const HungAttempt hung{root,
                           heard_.runtest(),
                           launch_.scratch,
                           fmt::format("{}: {}", label_of(launch_.job), why),
                           heard_.last_command(),
                           context_.settings.debugger,
                           sandbox_.tool_variables(),
                           seconds};
    sys::write_file(launch_.scratch / "hang.txt", hang_evidence(hung, cancelled));
    attempt_.evidence.emplace_back("hang.txt");
  }

  // True if a device fell sick under this attempt.
  bool settle_standing(const sys::Exit& exit) {
    if (attempt_.complete) {
      attempt_.standing = Standing::counts;
    } else if (heard_.why_cut_short().empty() && attempt_.standing == Standing::counts) {
      // Slurm and CI systems signal every process at once, and ours may be the last to hear of it.
      sys::sleep_for(0.05);
      if (context_.stopping() || exit.signalled_from_outside) attempt_.standing = Standing::interrupted;
    }
    const bool healthy = attempt_.failures.empty() && tested_something(attempt_);
    if (healthy || attempt_.standing != Standing::counts || assignment_.placement.visible.empty())
      return false;
    on_activity_(Activity::waiting);
    const bool sickened = context_.gpus.examine(assignment_.placement, launch_.job, context_.stopping);
    if (context_.gpus.is_sick(assignment_.placement)) attempt_.standing = Standing::spoiled;
    return sickened;
  }

  const RunContext& context_;
  const Assignment& assignment_;
  const OnActivity& on_activity_;
  Sandbox sandbox_;
  Launch launch_;
  AttemptLocks locks_;
  LiveRecords heard_;
  double poll_;
  double clock_ = 0;
  model::Attempt attempt_;
  std::string transcript_;
  int grants_ = 0;
  int passes_under_lease_ = 0;
  // How long it had run at its last record.
  double last_heard_ = 0;
  judge::LastMoments last_moments_;
  bool started_ = false;
  bool sickened_gpu_ = false;
};

}  // namespace

std::unique_ptr<AttemptTask> run_process(const RunContext& context, const Assignment& assignment,
                                         const OnActivity& on_activity) {
  auto task = std::make_unique<RunningAttempt>(context, assignment, on_activity);
  task->run();
  return task;
}

}  // namespace runner
