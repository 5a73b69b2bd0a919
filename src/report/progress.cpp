#include "report/progress.h"

#include <sys/ioctl.h>

#include <utility>

#include "report/output.h"
#include "report/wording.h"
#include "sys/clock.h"

namespace report {
namespace {

constexpr double kLongestSilence = 60;
constexpr std::string_view kEraseLine = "\r\033[K";

size_t width_of(std::FILE* terminal) {
  winsize size{};
  return ioctl(fileno(terminal), TIOCGWINSZ, &size) == 0 && size.ws_col > 10 ? size.ws_col : 80;
}

}  // namespace

ProgressView::ProgressView(std::FILE* stream, Verbosity verbosity)
    : stream_(stream), style_(Style::of(stream)), verbosity_(verbosity), last_line_(sys::steady_time()) {}

void ProgressView::show(const model::Event& event) {
  if (const auto* finished = std::get_if<model::AttemptFinished>(&event)) {
    show_attempt(*finished);
  } else if (const auto* progress = std::get_if<model::Progress>(&event)) {
    show_status(*progress);
  } else if (const auto* sick = std::get_if<model::GpuFellSick>(&event)) {
    print_line(style_.paint(Colour::red, sys::printable(judge::sick_gpu_text(*sick->gpu))));
  } else if (const auto* stop = std::get_if<model::Stopped>(&event);
             stop != nullptr && !stop->reason.empty()) {
    print_line("stopping: " + stop->reason);
  }
}

void ProgressView::finish() {
  for (const auto& [reason, skips] : std::exchange(skips_, {})) {
    if (skips.jobs == 1) {
      print_line(skips.first_line);
      continue;
    }
    const size_t others = skips.files.size() - 1;
    print_line(job_line(
        name_of(model::Status::skipped), model::Status::skipped, sys::count_of(skips.jobs, "job"),
        *skips.files.begin() + (others > 0 ? " and " + sys::count_of(others, "other file") : ""), reason));
  }
  erase_status();
}

void ProgressView::erase_status() {
  if (std::exchange(status_shown_, false)) print(stream_, kEraseLine);
}

void ProgressView::show_attempt(const model::AttemptFinished& finished) {
  const model::Attempt& attempt = *finished.attempt;
  const model::JobResult& result = *finished.result;
  if (attempt.standing == model::Standing::interrupted || result.reused()) return;
  const bool counts = attempt.standing == model::Standing::counts;
  const bool troubled =
      !counts || result.status == model::Status::failed || result.status == model::Status::flaky;
  if (result.status == model::Status::failed && !finished.will_run_again) ++failed_;
  if (!troubled && (style_.terminal || verbosity_ == Verbosity::quiet)) return;

  const auto* failure = result.leading_failure();
  std::string detail = !counts              ? "its GPU is sick"
                       : failure != nullptr ? headline(*failure->failure)
                                            : result.reason;
  if (finished.will_run_again) detail += " (will run again)";
  const std::string line = job_line(
      counts ? name_of(result.status) : name_of(attempt.standing), result.status,
      fmt::format("{:.1f} s", attempt.seconds),
      label_of(attempt.job) + (attempt.number > 1 ? fmt::format(" attempt {}", attempt.number) : ""), detail);
  if (troubled || result.status != model::Status::skipped) return print_line(line);
  if (finished.will_run_again) return;
  Skips& skips = skips_[detail];
  if (++skips.jobs == 1) skips.first_line = line;
  skips.files.insert(attempt.job.file);
}

std::string ProgressView::job_line(std::string_view word, model::Status status, const std::string& amount,
                                   const std::string& label, const std::string& detail) const {
  return fmt::format("{} {:>6}  {}{}{}", style_.paint(colour_of(status), fmt::format("{:<8}", word)), amount,
                     sys::printable(label), detail.empty() ? "" : "  ",
                     sys::printable(sys::shorten(detail, 200)));
}

void ProgressView::show_status(const model::Progress& progress) {
  if (!style_.terminal && sys::steady_time() - last_line_ < kLongestSilence) return;
  std::string line = fmt::format("{}/{} jobs", progress.done, progress.total);
  if (failed_ > 0) line += fmt::format(", {} failed", failed_);
  if (progress.seconds_left)
    line += fmt::format(", about {} left", sys::duration_text(*progress.seconds_left));
  sys::Strings running;
  for (const auto& job : progress.running) running.push_back(label_of(job));
  line = sys::printable(
      fmt::format("{}; running {}", line, running.empty() ? "nothing yet" : sys::join(running, ", ")));
  if (!style_.terminal) return print_line(sys::shorten(line, 300));
  print(stream_, fmt::format("{}{}", kEraseLine, sys::shorten(line, width_of(stream_) - 2)));
  status_shown_ = true;
}

void ProgressView::print_line(const std::string& line) {
  erase_status();
  print(stream_, line + "\n");
  last_line_ = sys::steady_time();
}

}  // namespace report
