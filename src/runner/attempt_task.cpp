#include "runner/attempt_task.h"

#include <fcntl.h>

#include <cmath>
#include <utility>

#include "dejagnu/log_text.h"
#include "dejagnu/long_logs.h"
#include "judge/cut_off.h"
#include "runner/attempt_files.h"
#include "runner/attempt_locks.h"
#include "runner/evidence.h"
#include "runner/leftovers.h"
#include "runner/masked_transcript.h"
#include "runner/output_caps.h"
#include "runner/sandbox.h"
#include "runner/sanitizers.h"
#include "sys/clock.h"
#include "sys/hash.h"
#include "sys/machine.h"
#include "sys/mapped_file.h"
#include "sys/signals.h"
#include "sys/waiting.h"

namespace runner {
namespace {

using dejagnu::Record;
using model::GpuNeed;
using model::Standing;

constexpr int kCascadeLength = 5;
// Seconds without a result or a command. After the first, an attempt hangs unless it is computing, as in a
// compile. After the second it hangs whatever it does.
constexpr double kShortSilence = 2;
constexpr double kLongSilence = 30;
constexpr size_t kLongestReply = 4000;
constexpr double kSlowPoll = 0.2;
// While locks are in play, each pause may be one in which a device stands idle.
constexpr double kQuickPoll = 0.01;

double to_milliseconds(double seconds) { return std::round(seconds * 1000) / 1000; }

std::string cascade_cause() { return fmt::format("cut short after {} timeouts in a row", kCascadeLength); }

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
        entries_(context.matcher.applying_to(launch_.job)),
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
    read_results(exit);
    sickened_gpu_ = settle_standing(exit);
    if (attempt_.standing == Standing::interrupted && (is_out_of_time() || exit.signalled_from_outside))
      blame_the_stop();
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
      follow(follower);
      const bool granted = locks_.try_grant();
      if (exited || !may_go_on()) break;
      if (granted) sys::write_file(launch_.scratch / fmt::format("dejaroc.grant.{}", ++grants_), "");
      const int limit =
          assignment_.file_timeout > 0 ? assignment_.file_timeout : context_.settings.file_timeout;
      if (attempt_.seconds > limit && cut_short_.empty()) {
        cut_short_ = fmt::format("stopped at the file timeout of {} s", limit);
      }
      if (!cut_short_.empty()) {
        if (!capped_) save_evidence(process.root(), cut_short_, kMostSecondsForEvidence, context_.stopping);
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
    const bool has_ended = std::ranges::count(records_, Record::Type::end, &Record::type) > 0;
    if (attempt_.standing != Standing::interrupted || !is_out_of_time() || has_ended ||
        !launch_.tool_check.empty() || process.wait(0))
      return;
    last_moments_.hung = last_moments_.hung || is_asleep(process.root());
    // The other half is for ending the processes, and for the reports.
    const double seconds = std::min(sys::Wait(INFINITY).seconds_left() / 2, kMostSecondsForEvidence);
    const bool signalled = sys::stop_requested();
    save_evidence(process.root(), judge::cause_of_cut(last_moments_), seconds,
                  [&] { return sys::stop_requested() != signalled; });
  }

  // How runtest died of the stop says nothing.
  void blame_the_stop() {
    for (auto& failure : attempt_.failures) {
      if (failure.kind == model::Kind::unfinished) failure.cause = judge::cause_of_cut(last_moments_);
    }
  }

  void follow(sys::LineFollower& follower) {
    for (std::string text;
         cut_short_.empty() && followed_ <= kLargestResults && !(text = follower.new_lines()).empty();) {
      followed_ += text.size();
      last_heard_ = attempt_.seconds;
      read_lines(text);
    }
    const std::string cap = records_.size() > kMostRecords
                                ? fmt::format("cut short after {} results and commands", kMostRecords)
                                : passed_cap(launch_, context_.driver.followed_file(launch_));
    if (cap.empty()) return;
    cut_short_ = cap;
    capped_ = true;
    // Whether the file got to its end before the cap was seen is chance, and must not decide.
    std::erase_if(records_, [](const Record& record) { return record.type == Record::Type::end; });
  }

  void read_lines(std::string_view text) {
    for (const auto line : sys::lines(text)) {
      auto record = context_.driver.parse(line);
      if (!record || !cut_short_.empty() || records_.size() > kMostRecords) continue;
      react_to(*record);
      records_.push_back(std::move(*record));
    }
  }

  void react_to(const Record& record) {
    if (record.type == Record::Type::begin) {
      runtest_ = static_cast<pid_t>(std::strtol(record.text.c_str(), nullptr, 10));
    } else if (record.type == Record::Type::command) {
      last_command_ = sys::trim(record.text);
    } else if (record.type == Record::Type::lock) {
      locks_.request(record.text);
      poll_ = kQuickPoll;
    } else if (record.type == Record::Type::unlock) {
      locks_.release(record.text);
    } else if (const auto result = dejagnu::parse_result(record.text);
               result && record.type == Record::Type::line) {
      if (result->outcome == model::Outcome::pass && locks_.holds_gpu() && may_have_gpu())
        ++passes_under_lease_;
      timeouts_in_a_row_ = is_unexpected_timeout(*result) ? timeouts_in_a_row_ + 1 : 0;
      if (timeouts_in_a_row_ == kCascadeLength) cut_short_ = cascade_cause();
    }
  }

  bool is_unexpected_timeout(const dejagnu::ResultLine& result) const {
    if (!is_failing(result.outcome) || !dejagnu::says_timeout(result.name)) return false;
    // Where the cut itself is expected, it must come at the same place as when it was accepted.
    const auto* cut =
        context_.matcher.covering(entries_, {.kind = model::Kind::unfinished, .cause = cascade_cause()});
    if (cut != nullptr && !cut->cause.empty()) return true;
    const std::string name = dejagnu::apply_masks(dejagnu::without_file_prefix(result.name, launch_.job.file),
                                                  context_.driver.masks(launch_));
    const model::Failure failure{.kind = model::Kind::timeout, .check = std::string(model::bare_name(name))};
    return context_.matcher.covering(entries_, failure) == nullptr;
  }

  void save_evidence(pid_t root, const std::string& why, double seconds,
                     const std::function<bool()>& cancelled) {
    const HungAttempt hung{root,
                           runtest_,
                           launch_.scratch,
                           fmt::format("{}: {}", label_of(launch_.job), why),
                           last_command_,
                           context_.settings.debugger,
                           sandbox_.tool_variables(),
                           seconds};
    sys::write_file(launch_.scratch / "hang.txt", hang_evidence(hung, cancelled));
    attempt_.evidence.emplace_back("hang.txt");
  }

  void read_results(const sys::Exit& exit) {
    context_.driver.conclude(launch_, exit, records_);
    const auto masks = context_.driver.masks(launch_);
    const sys::MappedFile whole_log(launch_.log());
    const std::string_view log = whole_log.text();
    dejagnu::read_records(records_, log, masks, attempt_);
    if (launch_.tool_check.empty()) transcript_ = masked_transcript(records_, log, masks, launch_.job.file);
    if (lost_a_compiler()) {
      attempt_.failures.push_back(
          {.kind = model::Kind::build,
           .position = static_cast<int>(attempt_.checks.size()),
           .cause = fmt::format("{} was there when the run began, and is gone", attempt_.missing_compiler)});
    }
    context_.builds.account_for(launch_.scratch, attempt_);
    collect_sanitizer_reports(launch_.scratch, masks, attempt_);
    note_unexpected_cores(launch_.scratch, attempt_);
    if (!attempt_.complete) attempt_.failures.push_back(unfinished(exit, log, masks));
    // A test may provoke these messages on purpose.
    if (!attempt_.failures.empty() || !tested_something(attempt_))
      attempt_.symptoms = dejagnu::symptoms_in(log);
    cut_long_files(launch_, log, attempt_);
    if (attempt_.complete) attempt_.left_running = left_by_the_test(exit.leftovers);
    if (exit.survivors > 0) {
      attempt_.notes.push_back(
          fmt::format("WARNING: {} of its processes could not be killed", exit.survivors));
    }
    attempt_.seconds = to_milliseconds(attempt_.seconds);
    attempt_.waited = to_milliseconds(attempt_.waited);
    attempt_.cpu_seconds = to_milliseconds(exit.cpu_seconds);
  }

  // Only a compiler that was known to be absent makes a skip.
  bool lost_a_compiler() const {
    const model::Toolchain* toolchain = find_toolchain(context_.settings, launch_.job.toolchain);
    if (attempt_.missing_compiler.empty() || toolchain == nullptr) return false;
    const sys::Strings commands = {toolchain->cc, toolchain->cxx, toolchain->fortran};
    return std::ranges::any_of(commands, [&](const std::string& command) {
      return !command.empty() && !sys::has(toolchain->missing, command) &&
             fs::path(sys::shell_words(command).at(0)).filename() == attempt_.missing_compiler;
    });
  }

  model::Failure unfinished(const sys::Exit& exit, std::string_view log,
                            const std::vector<dejagnu::Mask>& masks) const {
    model::Failure failure{.kind = model::Kind::unfinished,
                           .position = static_cast<int>(attempt_.checks.size()),
                           .cause = cut_short_,
                           .command = sys::shorten(dejagnu::apply_masks(last_command_, masks), 300),
                           .log_line = static_cast<int>(std::count(log.begin(), log.end(), '\n'))};
    if (!last_command_.empty() && !capped_) failure.detail = last_reply(log, masks);
    if (!cut_short_.empty()) return failure;
    const bool began = runtest_ != 0 || !attempt_.checks.empty();
    failure.cause = fmt::format("{} {} before the {} of the file", context_.driver.program_name(),
                                exit.description(), began ? "end" : "start");
    if (!began) {
      failure.detail = dejagnu::apply_masks(sys::trim(sys::read_tail(launch_.output(), 600)), masks);
    }
    return failure;
  }

  // What the log has after the last command.
  std::string last_reply(std::string_view log, const std::vector<dejagnu::Mask>& masks) const {
    const auto command =
        std::ranges::find(records_.rbegin(), records_.rend(), Record::Type::command, &Record::type);
    if (command == records_.rend() || command->log_offset >= log.size()) return {};
    std::string reply(sys::trim(log.substr(command->log_offset).substr(0, sys::kMegabyte)));
    if (reply.starts_with(last_command_)) reply = sys::trim(reply.substr(last_command_.size()));
    std::erase(reply, '\r');
    return dejagnu::apply_masks(dejagnu::cut_around(reply, "", kLongestReply), masks);
  }

  // True if a device fell sick under this attempt.
  bool settle_standing(const sys::Exit& exit) {
    if (attempt_.complete) {
      attempt_.standing = Standing::counts;
    } else if (cut_short_.empty() && attempt_.standing == Standing::counts) {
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
  judge::Matcher::Entries entries_;
  double poll_;
  double clock_ = 0;
  model::Attempt attempt_;
  std::vector<Record> records_;
  std::string transcript_;
  pid_t runtest_ = 0;
  std::string last_command_;
  int grants_ = 0;
  int passes_under_lease_ = 0;
  int timeouts_in_a_row_ = 0;
  size_t followed_ = 0;
  // How long it had run at its last record.
  double last_heard_ = 0;
  judge::LastMoments last_moments_;
  std::string cut_short_;
  bool capped_ = false;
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
