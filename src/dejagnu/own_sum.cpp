#include "dejagnu/own_sum.h"

#include <algorithm>
#include <utility>

#include "dejagnu/reading.h"

namespace dejagnu {
namespace {

using model::Failure;

constexpr std::string_view kError = "ERROR: ";
constexpr std::string_view kNote = "NOTE: ";
constexpr std::string_view kNotRun = "ERROR: not run: ";
constexpr std::string_view kSkipped = "NOTE: skipped: ";
constexpr std::string_view kCutOff = "NOTE: the results are cut off";
constexpr std::string_view kExactName = "NOTE: that name has line breaks: ";
constexpr std::string_view kEcho = "NOTE: that result repeats the error";

// An ERROR message takes in the empty lines that follow it.
std::string_view first_line_after(std::string_view start, std::string_view message) {
  return message.substr(0, message.find('\n')).substr(start.size());
}

std::string statement_of(const Failure& failure) {
  return fmt::format("[{}]{}{}", name_of(failure.kind), failure.cause.empty() ? "" : " ",
                     escape(failure.cause));
}

std::optional<Failure> read_statement(std::string_view text) {
  const size_t end = text.find(']');
  if (!text.starts_with('[') || end == std::string_view::npos) return std::nullopt;
  const auto kind = model::from_name<model::Kind>(text.substr(1, end - 1));
  if (!kind) return std::nullopt;
  return Failure{.kind = *kind, .cause = unescape(text.substr(std::min(end + 2, text.size())))};
}

// A line that has lost its NOTE, or that someone has put in, still fails.
void add_line(std::string_view line, model::Attempt& attempt) {
  model::Attempt alone{.job = attempt.job};
  const Record record{.text = std::string(line)};
  read_records({&record, 1}, "", {}, alone);
  for (Failure& failure : alone.failures) {
    failure.position = static_cast<int>(attempt.checks.size());
    attempt.failures.push_back(std::move(failure));
  }
  attempt.checks.insert(attempt.checks.end(), alone.checks.begin(), alone.checks.end());
  attempt.notes.insert(attempt.notes.end(), alone.notes.begin(), alone.notes.end());
}

void amend_last_check(std::string_view note, model::Attempt& attempt) {
  if (attempt.checks.empty()) return;
  if (note.starts_with(kExactName)) attempt.checks.back().name = unescape(note.substr(kExactName.size()));
  auto& failures = attempt.failures;
  if (failures.empty() || !failures.back().check ||
      failures.back().position + 1 != std::ssize(attempt.checks))
    return;
  if (auto stated = read_statement(note.substr(kNote.size()))) {
    failures.back().kind = stated->kind;
    failures.back().cause = std::move(stated->cause);
  } else if (note == kEcho && failures.size() > 1) {
    failures.pop_back();
  }
}

bool died(const model::Attempt& attempt) {
  return std::ranges::count(attempt.failures, model::Kind::unfinished, &Failure::kind) > 0;
}

}  // namespace

std::string own_sum_lines(const model::JobResult& job) {
  if (job.deciding == nullptr)
    return fmt::format("{}{}\n", job.status == model::Status::not_run ? kNotRun : kSkipped,
                       escape(job.reason));
  const model::Attempt& attempt = *job.deciding;
  std::string text;
  auto next = attempt.failures.begin();
  for (size_t i = 0;; ++i) {
    const bool at_end = i == attempt.checks.size();
    const Failure* of_check = nullptr;
    for (; next != attempt.failures.end() && (at_end || next->position <= static_cast<int>(i)); ++next) {
      if (next->check) {
        of_check = &*next;
      } else {
        text += fmt::format("{}{}: {}\n", kError, attempt.job.file, statement_of(*next));
      }
    }
    if (at_end) break;
    const auto& [outcome, name] = attempt.checks[i];
    const std::string shown = on_one_line(name);
    text += fmt::format("{}: {}:{}{}\n", name_of(outcome), attempt.job.file, name.empty() ? "" : " ", shown);
    if (shown != name) text += fmt::format("{}{}\n", kExactName, escape(name));
    if (of_check != nullptr) {
      text += fmt::format("{}{}\n", kNote, statement_of(*of_check));
    } else if (is_failing(outcome)) {
      text += fmt::format("{}\n", kEcho);
    }
  }
  for (const auto& note : attempt.notes) text += on_one_line(note) + "\n";
  if (!attempt.complete && !died(attempt)) text += fmt::format("{}\n", kCutOff);
  return text;
}

std::optional<model::Attempt> read_own_lines(const std::vector<std::string_view>& messages, model::Job& job) {
  if (messages.size() == 1 && messages[0].starts_with(kNotRun)) {
    job.why_unrun = unescape(first_line_after(kNotRun, messages[0]));
    return std::nullopt;
  }
  if (messages.size() == 1 && messages[0].starts_with(kSkipped)) {
    job.left_out = unescape(messages[0].substr(kSkipped.size()));
    return std::nullopt;
  }
  model::Attempt attempt{.job = job.key};
  for (const auto message : messages) {
    if (message.starts_with(kNote)) {
      amend_last_check(message, attempt);
    } else {
      add_line(message, attempt);
    }
  }
  attempt.complete = !died(attempt) && !sys::has(messages, kCutOff);
  identify_failures(attempt);
  return attempt;
}

std::optional<StatedFailure> read_stated_failure(std::string_view line) {
  if (!line.starts_with(kError)) return std::nullopt;
  line = first_line_after(kError, line);
  const size_t end = line.find(": [");
  if (end == std::string_view::npos || sys::contains(line.substr(0, end), ": ")) return std::nullopt;
  auto failure = read_statement(line.substr(end + 2));
  if (!failure) return std::nullopt;
  return StatedFailure{line.substr(0, end), std::move(*failure)};
}

std::string on_one_line(const std::string& text) {
  return sys::replace_all(sys::replace_all(text, "\n", "\\n"), "\r", "\\r");
}

}  // namespace dejagnu
