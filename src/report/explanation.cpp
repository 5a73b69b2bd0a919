#include "report/explanation.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "judge/masks.h"
#include "judge/telling_line.h"
#include "sys/text.h"

namespace report {
namespace {

using model::Failure;

constexpr size_t kLongestLine = 400;
constexpr size_t kLabelWidth = 10;

size_t line_with(std::string_view text, std::string_view telling) {
  const size_t at = telling.empty() ? std::string_view::npos : text.find(telling);
  return at == std::string_view::npos ? 0 : std::ranges::count(text.substr(0, at), '\n');
}

// 0 if they do not differ.
size_t first_differing_line(std::string_view one, std::string_view other) {
  const std::string left = judge::masked(one);
  const std::string right = judge::masked(other);
  return left == right ? 0 : std::count(left.begin(), std::ranges::mismatch(left, right).in1, '\n');
}

// Keeps the lines around the one at `at`. With no label, there is no column for one.
sys::Strings rows(std::string_view label, std::string_view text, size_t most, size_t at = 0) {
  const auto lines = sys::lines(text);
  const size_t first =
      at < most || lines.size() <= most ? 0 : std::min(at - (most - 1) / 2, lines.size() - most);
  const size_t end = std::min(first + most, lines.size());
  sys::Strings shown;
  if (first > 0) shown.push_back("… " + sys::count_of(first, "line"));
  for (size_t i = first; i < end; ++i) shown.push_back(sys::shorten(lines[i], kLongestLine));
  if (end < lines.size())
    shown.push_back(fmt::format("… {} more", sys::count_of(lines.size() - end, "line")));
  const std::string bar = fmt::format("{:>{}}", "| ", label.empty() ? 0 : kLabelWidth);
  for (auto& line : shown)
    line.insert(0, "  " + (&line == shown.data() && !label.empty() ? fmt::format("{:<{}}", label, kLabelWidth)
                                                                   : bar));
  return shown;
}

void append(sys::Strings& block, const sys::Strings& more) {
  block.insert(block.end(), more.begin(), more.end());
}

std::string_view or_nothing(std::string_view reply) { return sys::trim(reply).empty() ? "(nothing)" : reply; }

sys::Strings good_rows(std::string_view reply, const model::GoodRun& run, size_t most, size_t at = 0) {
  constexpr size_t kColumn = 24;
  // It is then another try's, of the same run.
  if (run.id.empty()) return rows("passing", or_nothing(reply), most, at);
  sys::Strings shown = rows("last good", or_nothing(reply), most, at);
  shown[0] =
      fmt::format("{}{:{}}  (run {}{}{})", shown[0], "", kColumn - std::min(shown[0].size(), kColumn),
                  run.id.substr(run.id.rfind('-') + 1), run.debugger.empty() ? "" : ", ", run.debugger);
  return shown;
}

std::string one_line(std::string_view command) {
  return sys::shorten(sys::replace_all(std::string(command), "\n", "\\n"), kLongestLine);
}

std::string title_of(const Failure& failure) {
  if (failure.place.empty()) return failure.command.empty() ? "" : "(gdb) " + one_line(failure.command);
  std::string title = failure.place;
  if (!failure.inner_place.empty()) title += fmt::format(" (at {})", failure.inner_place);
  return failure.command.empty() ? title : fmt::format("{}  {}", title, one_line(failure.command));
}

sys::Strings parting_rows(const model::JobResult& job, const model::Attempt& attempt, size_t most) {
  const auto* lead = job.leading_failure();
  if (!attempt.parting || lead == nullptr) return {};
  const model::Parting& parting = *attempt.parting;
  // A command such as `next` may have been sent earlier too.
  const auto& good = lead->failure->last_good;
  if (good && lead->failure->command == parting.command &&
      (good->text.ends_with(parting.good) || good->text.ends_with("…")))
    return {};
  sys::Strings block = {
      fmt::format("first differs from the last good run at  {}", one_line(or_nothing(parting.command)))};
  append(block, rows("got", or_nothing(parting.bad), most));
  append(block, good_rows(parting.good, parting.run, most));
  return block;
}

std::string racy_line(const sys::Strings& names) {
  constexpr size_t kMostNames = 5;
  sys::Strings shown;
  for (size_t i = 0; i < std::min(names.size(), kMostNames); ++i)
    shown.push_back(one_line(sys::shorten(names[i], 120)));
  if (names.size() > kMostNames) shown.push_back(fmt::format("and {} more", names.size() - kMostNames));
  return "racy, since its attempts differ: " + sys::join(shown, "; ");
}

}  // namespace

std::string explanation(const Failure& failure, size_t most_lines) {
  sys::Strings block;
  if (std::string title = title_of(failure); !title.empty()) block.push_back(std::move(title));
  append(block, rows("expected", failure.pattern, most_lines));
  const size_t differing =
      failure.last_good ? first_differing_line(failure.detail, failure.last_good->text) : 0;
  if (!failure.command.empty()) {
    const std::string telling =
        failure.kind == model::Kind::wrong ? judge::telling_line(failure).text : failure.cause;
    const size_t told = line_with(failure.detail, telling);
    append(block, rows("got", or_nothing(failure.detail), most_lines, told > 0 ? told : differing));
  } else {
    append(block, rows("", failure.detail, most_lines, line_with(failure.detail, failure.cause)));
  }
  if (failure.last_good)
    append(block, good_rows(failure.last_good->text, failure.last_good->run, most_lines, differing));
  // With no check, the cause is in the headline.
  if (failure.check && failure.kind != model::Kind::wrong && !sys::contains(failure.detail, failure.cause))
    append(block, rows("cause", failure.cause, most_lines));
  return sys::join(block, "\n");
}

std::string exchange_text(const Failure& failure) {
  sys::Strings parts = {failure.command.empty() ? "" : "(gdb) " + failure.command, failure.detail};
  std::erase(parts, "");
  return sys::join(parts, "\n");
}

std::string job_explanation(const model::JobResult& job, size_t most_lines) {
  const model::Attempt* attempt = shown_attempt(job);
  if (attempt == nullptr) return {};
  sys::Strings block = parting_rows(job, *attempt, most_lines);
  if (!job.racy.empty() && job.status != model::Status::flaky) block.push_back(racy_line(job.racy));
  if (job.status == model::Status::skipped) {
    if (!attempt->skip_place.empty()) block.push_back("gave up at " + attempt->skip_place);
    append(block, rows("", attempt->skip_cause, most_lines));
  }
  return sys::join(block, "\n");
}

const model::Attempt* shown_attempt(const model::JobResult& job) {
  if (job.status == model::Status::flaky) return job.cleared;
  return job.deciding != nullptr || job.attempts.empty() ? job.deciding : job.attempts.back();
}

Place place_of(const model::JobResult& job) {
  const auto* lead = job.leading_failure();
  const std::string text = lead != nullptr           ? lead->failure->place
                           : job.deciding != nullptr ? job.deciding->skip_place
                                                     : "";
  const size_t colon = text.rfind(':');
  if (colon == std::string::npos) return {job.key().file};
  return {text.substr(0, colon), static_cast<int>(std::strtol(&text[colon + 1], nullptr, 10))};
}

std::string indented(std::string_view block, std::string_view margin) {
  std::string text;
  for (const auto line : sys::lines(block)) text += fmt::format("{}{}\n", margin, sys::printable(line));
  return text;
}

}  // namespace report
