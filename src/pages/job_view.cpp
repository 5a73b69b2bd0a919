#include "pages/job_view.h"

#include "judge/comparison.h"
#include "judge/transcripts.h"
#include "pages/expect_command.h"
#include "report/json_values.h"
#include "report/wording.h"
#include "sys/clock.h"

namespace pages {
namespace {

using codec::Json;
using model::Attempt;
using model::Failure;

constexpr size_t kLinesBefore = 5;
constexpr size_t kLinesAfter = 4;
constexpr size_t kLongestExchange = 80;
constexpr size_t kLinesAtEnd = 20;
constexpr size_t kLongestLine = 1000;
constexpr size_t kMostAttempts = 6;
constexpr size_t kMostFailures = 100;
constexpr size_t kMostEvidence = 8;
constexpr size_t kExplainedLines = 12;
constexpr size_t kLinesOfAnExchange = 4;

bool is_result(std::string_view line) {
  return std::ranges::any_of(std::array{"FAIL: ", "UNRESOLVED: ", "UNTESTED: ", "UNSUPPORTED: ", "PASS: "},
                             [&](const char* outcome) { return sys::contains(line, outcome); });
}

// The attempt's own failure in the same place, else its first.
const Failure* counterpart(const Attempt& attempt, const Failure* focus) {
  const Failure* found = attempt.failures.empty() ? nullptr : attempt.failures.data();
  if (focus == nullptr) return found;
  for (const Failure& failure : attempt.failures) {
    if (&failure == focus) return focus;
    const bool same_check =
        failure.check && failure.check == focus->check && failure.ordinal == focus->ordinal;
    if (same_check || judge::same_failure(failure, *focus)) found = &failure;
  }
  return found;
}

Json outcome_at(const Attempt& attempt, const Failure* focus) {
  if (focus == nullptr || !focus->check) return {};
  const auto ids = identify(attempt.checks);
  const auto place = std::find(ids.begin(), ids.end(), model::CheckId{*focus->check, focus->ordinal});
  return place == ids.end() ? Json() : Json(attempt.checks[place - ids.begin()].outcome);
}

Json evidence_json(const Attempt& attempt, const JobViewOptions& options) {
  Json list = Json::array();
  for (size_t i = 0; i < std::min(attempt.evidence.size(), kMostEvidence); ++i) {
    const std::string& name = attempt.evidence[i];
    const std::string path = directory_of(attempt) / model::path_component(name);
    const std::string text = options.read_log(path);
    list.push_back({{"name", name},
                    {"log", text.empty() ? Json() : Json(path)},
                    {"text", report::or_null(sys::shorten(text, options.evidence_bytes))}});
  }
  return list;
}

bool repeats(const Attempt& attempt, const Attempt& shown) {
  return &attempt != &shown && !attempt.failures.empty() && attempt.standing == shown.standing &&
         judge::same_failures(attempt, shown);
}

void add_attempt_details(Json& json, const Attempt& attempt, const Failure* focus,
                         const JobViewOptions& options) {
  const Failure* failure = counterpart(attempt, focus);
  const std::string log = options.read_log(log_of(attempt));
  json["outcome"] = outcome_at(attempt, focus);
  json["headline"] =
      failure == nullptr ? Json() : Json(sys::shorten(report::headline(*failure), kLongestLine));
  json["explanation"] = failure == nullptr ? Json() : report::or_null(report::exchange_text(*failure));
  // Where a file stopped between commands, no line is to blame.
  const bool has_place =
      failure != nullptr && (failure->kind != model::Kind::unfinished || !failure->command.empty());
  json["transcript"] =
      log.empty() ? Json() : transcript_json(log, has_place ? failure->log_line : 0, options.folded_lines);
  json["evidence"] = evidence_json(attempt, options);
  json["notes"] = attempt.notes;
}

Json commands_json(const model::JudgedRun& judged, const model::JobResult& job,
                   const model::JudgedFailure* focus, const JobViewOptions& options) {
  Json commands = {{"repro", nullptr}, {"xfail", nullptr}};
  if (sys::Strings words = sys::shell_words(report::repro_command(judged, job.key())); !words.empty()) {
    words.at(2) = options.run_name;
    commands["repro"] = pasteable(words);
  }
  if (focus == nullptr || !focus->unexpected()) return commands;
  commands["xfail"] = expect_command(judged.run, *options.entry_maker, job, options.failure ? focus : nullptr,
                                     options.run_name);
  return commands;
}

void add_failures(Json& view, const model::JobResult& job, const model::JudgedFailure* focus) {
  const auto& failures = job.shown_failures();
  const size_t place = focus == nullptr ? 0 : focus - failures.data();
  // Those around the one in focus, so that each can be reached.
  const size_t first = place - std::min(place, kMostFailures / 2);
  Json list = Json::array();
  for (size_t i = first; i < std::min(failures.size(), first + kMostFailures); ++i) {
    list.push_back({{"index", i},
                    {"headline", sys::shorten(report::headline(*failures[i].failure), kLongestLine)},
                    {"shown", i == place},
                    {"expected", failures[i].expectation != nullptr},
                    {"near_miss", report::or_null(failures[i].near_miss)},
                    {"in_baseline", failures[i].in_baseline},
                    {"follows", failures[i].follows}});
  }
  view["more_failures"] = failures.size() - list.size();
  view["failure"] = nullptr;
  if (focus != nullptr) {
    view["failure"] = view[job.status == model::Status::flaky ? "cleared_failures" : "failures"][place];
    view["failure"]["headline"] = report::headline(*focus->failure);
    view["failure"]["expectation"] = focus->expectation == nullptr ? Json() : Json(*focus->expectation);
  }
  view.erase("cleared_failures");
  view["failures"] = std::move(list);
}

model::Transcript transcript_of(const Attempt& attempt, const JobViewOptions& options) {
  return model::transcript_in(
      attempt.transcript.empty() ? "" : options.read_log(model::transcript_name(attempt.transcript)));
}

Json sides_json(const model::JobResult& job, const Failure* focus, const JobViewOptions& options) {
  const Attempt* attempt = report::shown_attempt(job);
  if (attempt == nullptr || (focus == nullptr && attempt->failures.empty())) return {};
  const model::Transcript bad = transcript_of(*attempt, options);
  if (bad.exchanges.empty()) return {};
  const bool is_flaky = job.status == model::Status::flaky;
  std::optional<model::GoodTranscript> good;
  if (is_flaky) {
    good = {.transcript = transcript_of(*job.deciding, options)};
  } else if (options.find_good) {
    good = options.find_good(*attempt);
  }
  // An accepted failure's last good run has that failure too.
  if (!good || good->transcript.exchanges.empty() || good->transcript == bad) return {};
  const auto failing = focus == nullptr
                           ? std::nullopt
                           : judge::exchanges_of_failures(*attempt, bad).at(focus - attempt->failures.data());
  return {
      {"good_run", report::or_null(good->run.id)},
      {"good_debugger", report::or_null(good->run.debugger)},
      {"good_attempt", is_flaky ? Json(job.deciding->number) : Json()},
      {"bad_attempt", attempt->number},
      {"sections", side_by_side(good->transcript, bad, failing, options.folded_lines / kLinesOfAnExchange)}};
}

Json results_json(const model::JobResult& job, Slice slice) {
  const size_t total = job.deciding == nullptr ? 0 : job.deciding->checks.size();
  Json rows = Json::array();
  for (size_t i = slice.begin(total); i < slice.end(total); ++i) {
    const model::Check& check = job.deciding->checks[i];
    rows.push_back({{"outcome", check.outcome}, {"name", check.name}});
  }
  return {{"total", total}, {"rows", std::move(rows)}};
}

}  // namespace

Json transcript_json(std::string_view log, int line, size_t folded_lines) {
  const auto lines = sys::lines(log);
  const bool placed = line > 0 && static_cast<size_t>(line) <= lines.size();
  const size_t at = placed ? line - 1 : lines.size();
  size_t end = at;
  while (end < lines.size() && end - at < kLongestExchange && !is_result(lines[end++])) continue;
  const size_t first = at - std::min(at, placed ? kLinesBefore : kLinesAtEnd);
  const size_t last = std::min(lines.size(), end + kLinesAfter);

  const auto part = [&](size_t from, size_t to) -> Json {
    if (from == to) return {};
    std::string text;
    for (size_t i = from; i < to; ++i) text += sys::shorten(lines[i], kLongestLine) + "\n";
    return {{"first", from + 1}, {"last", to}, {"text", std::move(text)}};
  };
  return {{"length", lines.size()},    {"earlier", part(first - std::min(first, folded_lines), first)},
          {"before", part(first, at)}, {"failing", part(at, end)},
          {"after", part(end, last)},  {"later", part(last, std::min(lines.size(), last + folded_lines))}};
}

std::string pasteable(const sys::Strings& words) {
  sys::Strings quoted;
  for (const auto& word : words) {
    const bool shows_as_it_is = sys::printable(word) == word && !sys::contains(word, "\t");
    const std::string escaped =
        sys::printable(sys::replace_all(sys::replace_all(word, "\\", "\\\\"), "'", "\\'"));
    quoted.push_back(shows_as_it_is ? sys::shell_quote(word)
                                    : "$'" + sys::replace_all(escaped, "\t", "\\t") + "'");
  }
  return sys::join(quoted, " ");
}

Json job_view(const model::JudgedRun& judged, const model::JobResult& job, const JobViewOptions& options) {
  const model::JudgedFailure* focus =
      options.failure ? &job.shown_failures().at(*options.failure) : job.leading_failure();
  Json view = {{"format", 1}, {"run", judged.run.id}, {"started", sys::utc_text(judged.run.started)}};
  view.update(report::job_json(job));
  add_failures(view, job, focus);
  view["why"] = explanation_json(job, focus, kExplainedLines);
  view["sides"] = sides_json(job, focus == nullptr ? nullptr : focus->failure, options);
  view["commands"] = commands_json(judged, job, focus, options);

  const Attempt* shown = report::shown_attempt(job);
  Json attempts = Json::array();
  for (size_t i = 0; i < job.attempts.size(); ++i) {
    const Attempt* attempt = job.attempts[i];
    if (i >= kMostAttempts && attempt != job.deciding && attempt != job.cleared) continue;
    attempts.push_back(std::move(view["attempts"][i]));
    attempts.back()["deciding"] = attempt == job.deciding;
    attempts.back()["same_as"] = repeats(*attempt, *shown) ? Json(shown->number) : Json();
    add_attempt_details(attempts.back(), *attempt, focus == nullptr ? nullptr : focus->failure, options);
  }
  view["more_attempts"] = job.attempts.size() - attempts.size();
  view["attempts"] = std::move(attempts);

  view["others"] = Json::array();
  for (const auto& other : judged.judgement.jobs) {
    if (other.key().file != job.key().file || &other == &job) continue;
    view["others"].push_back(other.key());
    view["others"].back()["status"] = other.status;
  }
  view["results"] = results_json(job, options.checks);
  return view;
}

}  // namespace pages
