#include "shrink/shrink.h"

#include <re2/re2.h>

#include <cmath>

#include "dejagnu/log_text.h"
#include "judge/masks.h"
#include "judge/signature.h"
#include "shrink/minimise.h"
#include "shrink/readme.h"
#include "shrink/replayer.h"
#include "sys/clock.h"
#include "sys/signals.h"

namespace shrink {
namespace {

using model::Kind;

constexpr int kUsualTimeout = 10;
// Ample for commands that each answered in time in the test.
constexpr int kLongestPreamble = 600;

Places places_of(const repro::Repro& repro, const repro::Replay& replay, std::string_view log) {
  const fs::path file = repro.kept_attempt().job.file;
  Places places{.suite = repro.kept_run().settings.suite,
                .suite_seen = repro.kept_run().settings.suite,
                .outputs_seen = replay.scratch / "outputs" / fs::path(file).replace_extension(),
                .outputs = repro.kept_directory() / "outputs"};
  const RE2 running(fmt::format(R"((?m)^Running (\S+)/{} \.\.\.)", RE2::QuoteMeta(file.native())),
                    RE2::Latin1);
  if (std::string seen; RE2::PartialMatch({log.data(), log.size()}, running, &seen)) places.suite_seen = seen;
  return places;
}

class Shrinker {
 public:
  Shrinker(const repro::Repro& repro, const repro::Replay& replay, std::string_view log)
      : repro_(repro),
        failure_(*repro.kept_failure()),
        commands_(commands_of(replay, failure_.kind == Kind::crash || failure_.kind == Kind::unfinished)),
        files_(places_of(repro, replay, log), log),
        replayer_(repro, files_),
        timeout_(repro.kept_run().settings.timeout > 0 ? repro.kept_run().settings.timeout : kUsualTimeout) {
    for (auto& command : commands_.before) command = files_.relocated(command);
    commands_.failing = files_.relocated(commands_.failing);
    for (const auto& argument : commands_.arguments) script_.arguments.push_back(files_.relocated(argument));
    script_.arguments.insert(script_.arguments.end(),
                             {"-iex", "set confirm off", "-iex", "maint set internal-error corefile no"});
    std::ranges::copy(files_.debugger_arguments(), std::back_inserter(script_.arguments));
    script_.failing_lines = sys::lines(commands_.failing).size();
    for (size_t i = 0; i < commands_.before.size(); ++i) all_.push_back(i);
  }

  size_t size() const { return all_.size() + 1; }

  // Finds what the fault looks like with no terminal and no DejaGnu.
  void observe() {
    std::string seen = observed();
    if (!seen.empty()) {
      replayer_.take_all_outputs();
      seen = observed();
    }
    if (!seen.empty()) {
      sys::fail<CannotReplay>(
          "on their own, the test's commands do not show the failure: {}. {}", seen,
          commands_.lacks_keys ? "They lack the keys that the test pressed, such as Ctrl-C"
                               : "It may need a terminal, a file at its old path, another process, or luck");
    }
    if (script_.fault.kind != Fault::Kind::hang && !replayer_.run(text_of(all_), script_).shows)
      sys::fail<CannotReplay>("the same commands give another reply each time");
    if (script_.fault.kind != Fault::Kind::crash) state_ = state_after(all_);
  }

  Minimised cut(const Options& options) const {
    const double end = sys::steady_time() + options.seconds;
    const auto needed = script_.fault.kind == Fault::Kind::reply ? last_assignment(commands_) : std::nullopt;
    const auto with_needed = [&](Subset subset) {
      if (needed) subset.insert(std::ranges::lower_bound(subset, *needed), *needed);
      return subset;
    };
    Subset free = all_;
    if (needed) std::erase(free, *needed);
    Script brief = script_;
    brief.seconds = brief_limit_;
    const auto holds = [&](const Subset& subset) {
      const Subset whole = with_needed(subset);
      return (script_.fault.kind != Fault::Kind::hang || state_after(whole) == state_) &&
             replayer_.run(text_of(whole), brief).shows &&
             (script_.fault.kind != Fault::Kind::reply || state_after(whole) == state_);
    };
    Minimised found = minimise(free, replayer_.uses_gpu() ? 1 : options.workers, holds,
                               [&] { return sys::stop_requested() || sys::steady_time() > end; });
    found.kept = with_needed(found.kept);
    return found;
  }

  // Returns the commands that it has.
  std::string write(Minimised found, const fs::path& directory) const {
    Replayer::Outcome outcome = replayer_.run(text_of(found.kept), script_);
    // What showed once by luck, or was only slow, must not be handed on.
    if (!outcome.shows && !sys::stop_requested()) {
      found = {all_};
      outcome = replayer_.run(text_of(all_), script_);
    }
    const std::string commands = text_of(found.kept);
    const Files::Needs needs = replayer_.write(commands, script_, directory);
    const std::string reply = outcome.shows ? outcome.printed.reply : failure_.detail;
    const std::string stack = script_.fault.kind == Fault::Kind::crash
                                  ? ""
                                  : run_instead(found.kept, "backtrace 30\n").printed.reply;
    sys::write_file(directory / "README.md",
                    readme({repro_, script_.fault.kind, commands, size(), found.kept.size() + 1,
                            found.is_minimal, reply, stack, needs.build_lines}));
    return commands;
  }

 private:
  std::string text_of(const Subset& subset) const { return text_of(subset, commands_.failing); }

  std::string text_of(const Subset& subset, const std::string& last) const {
    std::string text;
    for (const size_t place : subset) text += commands_.before[place];
    return text + last;
  }

  Replayer::Outcome run_instead(const Subset& subset, const std::string& last) const {
    return replayer_.run(text_of(subset, last),
                         {script_.arguments, {}, sys::lines(last).size(), brief_limit_});
  }

  // A reply can stay the same for another reason: with no program, no variable is found, and with no
  // breakpoint, the program runs on. So the failing command must meet the same place, language and, if it
  // resumes, breakpoints.
  std::string state_after(const Subset& subset) const {
    static const RE2 counter(R"((?m)^(?:~")?[\d.]+ +|\tbreakpoint already hit.*\n?| {2,})", RE2::Latin1);
    const char* breakpoints = resumes(commands_.failing) ? "info breakpoints\n" : "";
    const Printed printed =
        run_instead(subset, fmt::format("info inferiors\nframe\nshow language\n{}", breakpoints)).printed;
    std::string state = judge::masked(printed.reply);
    RE2::GlobalReplace(&state, counter, "");
    return printed.answered ? state : "none";
  }

  // Sets the script's fault and limits. Says how the replay differs from the failure, or nothing if it does
  // not.
  std::string observed() {
    brief_limit_ = kLongestPreamble;
    const Replayer::Outcome preamble = run_instead(all_, "echo\n");
    if (!preamble.printed.answered) return "the debugger ends or hangs before the failing command";
    brief_limit_ = static_cast<int>(std::ceil(2 * preamble.seconds)) + 2;
    script_.seconds = brief_limit_ + timeout_;
    const Replayer::Outcome whole = replayer_.run(text_of(all_), script_);
    const Printed& printed = whole.printed;
    const std::string crash = dejagnu::crash_line(printed.reply);
    if (printed.timed_out && !printed.answered && crash.empty()) {
      script_.fault = {Fault::Kind::hang};
      return failure_.kind == Kind::timeout || failure_.kind == Kind::unfinished ? ""
                                                                                 : "the last command hangs";
    }
    brief_limit_ = static_cast<int>(std::ceil(2 * whole.seconds)) + 4;
    const bool crashed = !crash.empty() || !printed.answered;
    script_.fault = crashed ? Fault{Fault::Kind::crash, crash} : Fault{Fault::Kind::reply, printed.reply};
    if (crashed)
      return judge::masked(crash) ==
                         judge::masked(dejagnu::crash_line(failure_.cause + "\n" + failure_.detail)) &&
                     (failure_.kind == Kind::crash || !crash.empty())
                 ? ""
                 : "the debugger dies in another way";
    model::Failure replayed = failure_;
    replayed.detail = printed.reply;
    if (failure_.kind == Kind::wrong) replayed.cause = sys::first_line(printed.reply);
    const bool is_the_same =
        failure_.kind != Kind::crash && failure_.kind != Kind::unfinished &&
        judge::signature_of(replayed) == judge::signature_of(failure_) &&
        (failure_.detail.empty() ? failure_.kind != Kind::timeout : !printed.reply.empty());
    return is_the_same
               ? ""
               : fmt::format("the reply is \"{}\"", sys::shorten(sys::first_line(printed.reply), 200));
  }

  const repro::Repro& repro_;
  const model::Failure& failure_;
  Commands commands_;
  Files files_;
  Replayer replayer_;
  int timeout_;
  // For the steps between: what takes longer than this is taken to hang.
  int brief_limit_ = 0;
  Script script_;
  Subset all_;
  std::string state_;
};

}  // namespace

void write_bug_report(const repro::Repro& repro, const Options& options,
                      const std::function<void(const std::string&)>& say) {
  const Kind kind = repro.kept_failure()->kind;
  if (kind == Kind::build || kind == Kind::sanitizer ||
      repro.kept_failure()->cause.starts_with(model::kTclError))
    sys::fail<CannotReplay>("the failure is no reply of the debugger's");
  Shrinker shrinker(repro, repro.plan_replay(),
                    sys::read_if_there(repro.kept_directory() / "gdb.log", 64 * sys::kMegabyte));
  shrinker.observe();
  say(fmt::format("Shrinking {}, for {} at most", sys::count_of(shrinker.size(), "command"),
                  sys::duration_text(options.seconds)));
  const double start = sys::steady_time();
  const Minimised found = shrinker.cut(options);
  const std::string commands = shrinker.write(found, options.directory);
  for (const auto line : sys::lines(commands)) say(fmt::format("  | {}", line));
  say(fmt::format("Wrote {} in {}{}; its run.sh exits with 1 while the fault shows", options.directory,
                  sys::duration_text(sys::steady_time() - start),
                  found.is_minimal ? "" : ", before the cutting was done"));
}

}  // namespace shrink
