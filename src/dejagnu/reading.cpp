#include "dejagnu/reading.h"

#include <set>
#include <utility>

#include "dejagnu/builds.h"
#include "dejagnu/dialogue.h"
#include "dejagnu/log_text.h"
#include "dejagnu/long_logs.h"
#include "dejagnu/lost_inferior.h"
#include "dejagnu/own_sum.h"

namespace dejagnu {
namespace {

using model::Failure;
using model::Kind;
using model::Outcome;

constexpr size_t kLongestCause = 300;
constexpr size_t kLongestDetail = 4000;
// The log holds the rest.
constexpr size_t kFailuresWithDetail = 50;
constexpr size_t kMostNotes = 20;
constexpr size_t kLongestPattern = 1000;

std::string field_of(const Record& record, size_t index) {
  return index < record.rest.size() ? record.rest[index] : "";
}

class Reader {
 public:
  Reader(std::string_view log, const std::vector<Mask>& masks, model::Attempt& attempt)
      : log_(log), masks_(masks), attempt_(attempt) {}

  void read(const Record& record) {
    offset_ = record.log_offset;
    record_ = &record;
    switch (record.type) {
      case Record::Type::line: read_message(record.text); break;
      case Record::Type::begin: attempt_.complete = false; break;
      case Record::Type::end: attempt_.complete = true; break;
      case Record::Type::compiled: read_compiled(record); break;
      case Record::Type::probed: read_probed(record); break;
      case Record::Type::debugger: crash_.clear(); break;
      case Record::Type::command: sent_ = record.text; break;
      case Record::Type::skipped: skip_ = &record; break;
      default: break;
    }
  }

  void finish() {
    settle_death();
    settle_builds();
    settle_skip();
    identify_failures(attempt_);
  }

 private:
  // DejaGnu reports one in several lines.
  enum class TclError { none, announced, explained };

  void read_message(std::string_view message) {
    message.remove_prefix(std::min(message.find_first_not_of(" \t\r\n"), message.size()));
    if (const auto result = parse_result(message)) {
      read_result(result->outcome, without_file_prefix(result->name, attempt_.job.file));
    } else if (message.starts_with("Running ")) {
      begin_segment();
    } else if (auto stated = read_stated_failure(message)) {
      settle_death();
      add(std::move(stated->failure));
    } else if (message.starts_with("ERROR:")) {
      read_error(sys::trim(message.substr(6)));
    } else if (message.starts_with(kCompileFailed)) {
      add_compile({.output = std::string(message.substr(kCompileFailed.size())),
                   .place = record_->more,
                   .inner_place = field_of(*record_, 0)});
    } else if (message.starts_with("WARNING:") || message.starts_with("DUPLICATE:") ||
               message.starts_with("PATH:")) {
      if (attempt_.notes.size() < kMostNotes) attempt_.notes.push_back(tidy(message, kLongestCause));
    }
  }

  void read_result(Outcome outcome, std::string_view raw_name) {
    std::string name = apply_masks(raw_name, masks_);
    // DejaGnu follows a Tcl error with a result of its own.
    const bool is_echo = tcl_error_ != TclError::none && name.starts_with("testcase");
    if (const auto compile = builds_.answer(is_echo ? Outcome::untested : outcome, name)) {
      add(build_failure(*compile)).check = model::bare_name(name);
    } else if (is_failing(outcome)) {
      if (!is_echo) read_failing_check(outcome, name);
    } else if (is_tested(outcome)) {
      crash_.clear();
    }
    settle_death();
    tcl_error_ = TclError::none;
    error_line_.reset();
    attempt_.checks.push_back({outcome, std::move(name)});
    begin_segment();
  }

  // The next exchange begins after the line that is being read.
  void begin_segment() {
    if (!sent_.empty()) sent_earlier_ = std::exchange(sent_, "");
    // A line that the log lacks does not lead back to its start.
    if (offset_ == 0 && segment_begin_ > 0) return;
    segment_begin_ =
        offset_ < log_.size() ? std::min(log_.find('\n', offset_), log_.size() - 1) + 1 : offset_;
  }

  void read_failing_check(Outcome outcome, const std::string& name) {
    Failure failure = explain_exchange();
    failure.check = model::bare_name(name);
    const std::string crash = tidy(crash_line(failure.detail), kLongestCause);
    // The other words of a crash may as well come from the program under the debugger.
    const bool is_internal_error = sys::contains(crash, ": internal-error: ") && !failure.command.empty();
    if (death_) {
      failure = *std::exchange(death_, std::nullopt);
      failure.check = model::bare_name(name);
    } else if (sys::contains(name, "(GDB internal error)") || is_internal_error) {
      failure.kind = Kind::crash;
      failure.cause = crash.empty() ? "GDB internal error" : crash;
      last_internal_error_ = failure.cause;
    } else if (!crash_.empty()) {
      failure.kind = Kind::crash;
      failure.cause = crash_;
    } else if (says_timeout(name)) {
      failure.kind = Kind::timeout;
      failure.cause = "the expected reply did not come in time";
    } else if (name.ends_with("(eof)") || name.ends_with("(EOF)")) {
      failure.kind = Kind::crash;
      failure.cause = kDebuggerGone;
    }
    if (outcome == Outcome::unresolved && failure.kind != Kind::crash) allow_for_errors(failure);
    add(std::move(failure));
  }

  // After an ERROR or a few warnings, DejaGnu makes the next result UNRESOLVED, whatever it was to be.
  void allow_for_errors(Failure& failure) const {
    const std::string meant = field_of(*record_, 2);
    const bool failed = meant == "FAIL" || meant == "UNRESOLVED";
    failure.is_effect =
        error_line_ && (!failed || failure.command.empty() || failure.log_line == error_line_);
    if (failed || meant.empty() || failure.kind != Kind::wrong) return;
    failure.cause = fmt::format("DejaGnu turned this {} into UNRESOLVED because of the {} before it", meant,
                                error_line_ ? "error" : "warnings");
    failure.command = failure.detail = failure.pattern = "";
  }

  void read_error(std::string_view text) {
    if (tcl_error_ == TclError::announced) {
      if (text.starts_with("tcl error code")) return;
      attempt_.failures.back().cause =
          std::string(model::kTclError) + tidy(sys::first_line(text), kLongestCause);
      attempt_.failures.back().detail = tidy(text, kLongestDetail);
      tcl_error_ = TclError::explained;
    } else if (text.starts_with("Could not resync") && !last_internal_error_.empty()) {
      crash_ = last_internal_error_;
    } else if (!crash_.empty() && is_echo_of_crash(text)) {
      return;
    } else if (says_debugger_is_gone(text)) {
      death_ = explain_exchange();
      death_->kind = Kind::crash;
      const std::string crash = crash_line(death_->detail);
      crash_ = death_->cause = tidy(crash.empty() ? text : crash, kLongestCause);
    } else {
      settle_death();
      if (text.starts_with(kTclErrorSourcing)) tcl_error_ = TclError::announced;
      add(error_failure(text));
    }
  }

  Failure error_failure(std::string_view text) {
    Failure failure = explain_exchange();
    const std::string cause = tidy(sys::first_line(text), kLongestCause);
    const std::string whole = tidy(text, kLongestDetail);
    // A message of several lines, such as a Tcl error's, explains itself.
    if (failure.command.empty() || whole != cause || tcl_error_ == TclError::announced) {
      failure.command = failure.pattern = "";
      failure.detail = whole == cause ? "" : whole;
      failure.log_line = line_at(offset_);
    }
    failure.kind = Kind::error;
    failure.cause = cause;
    error_line_ = failure.log_line;
    return failure;
  }

  void read_compiled(const Record& record) {
    if (record.rest.size() < 5) return;
    const std::string output(sys::trim(record.more));
    if (record.rest[0] != "probe") {
      add_compile({.target = record.text,
                   .output = output,
                   .quiet = record.rest[0] == "quiet",
                   .site = record.rest[1],
                   .path = record.rest[2],
                   .prefix = record.rest[3],
                   .sources = record.rest[4],
                   .place = field_of(record, 5),
                   .inner_place = field_of(record, 6)});
    } else if (!output.empty() && absent_compiler(output).empty()) {
      attempt_.failed_probes.push_back(fs::path(record.text).filename());
    }
  }

  void add_compile(Compile compile) {
    compile.output = without_colours(compile.output);
    compile.log_offset = offset_;
    if (const std::string absent = absent_compiler(compile.output); !absent.empty()) {
      attempt_.missing_compiler = fs::path(absent).filename();
    } else {
      builds_.add(std::move(compile));
    }
  }

  void read_probed(const Record& record) {
    attempt_.probed = true;
    if (record.rest.empty() || record.rest[0] == record.more) return;
    add({.kind = Kind::error,
         .cause = tidy(fmt::format(R"(the probe {} answered "{}", and then "{}")", record.text, record.more,
                                   record.rest[0]),
                       kLongestCause),
         .log_line = line_at(offset_)});
  }

  Failure build_failure(const Compile& compile) {
    const std::string error = compiler_error_line(compile.output);
    return {.kind = Kind::build,
            .position = compile.position,
            .cause = tidy(error, kLongestCause),
            .detail = detail_of(compile.output, error),
            .log_line = line_at(compile.log_offset),
            .place = compile.place,
            .inner_place = compile.inner_place};
  }

  // Only the end of the file shows which failed compiles it made up for.
  void settle_builds() {
    const Builds::Failed failed = builds_.finish();
    for (const Compile& probe : failed.probes)
      attempt_.failed_probes.push_back(fs::path(probe.target).filename());
    std::vector<Failure> failures;
    std::set<std::string> causes;
    for (const Compile& compile : failed.builds) {
      if (Failure failure = build_failure(compile); causes.insert(failure.cause).second)
        failures.push_back(std::move(failure));
    }
    if (failures.empty()) return;
    attempt_.failures.insert(attempt_.failures.begin(), failures.begin(), failures.end());
    std::ranges::stable_sort(attempt_.failures, {}, &Failure::position);
  }

  void settle_skip() {
    if (skip_ == nullptr || tested_something(attempt_)) return;
    attempt_.skip_place = skip_->text;
    attempt_.skip_cause = tidy(compiler_error_line(without_colours(skip_->more)), kLongestCause);
  }

  // A debugger's death goes to the check that it fails; with no such check it stands by itself.
  void settle_death() {
    if (death_) add(*std::exchange(death_, std::nullopt));
  }

  Failure explain_exchange() {
    const size_t end = std::min(offset_, log_.size());
    const size_t begin = std::min(segment_begin_, end);
    const Dialogue dialogue(log_.substr(begin, end - begin));
    const Exchange exchange = last_exchange(dialogue.text(), sent_, sent_earlier_);
    Failure failure{.command = tidy(exchange.command, kLongestCause),
                    .place = record_->more,
                    .inner_place = field_of(*record_, 0),
                    .pattern = tidy(field_of(*record_, 1), kLongestPattern)};
    // With no command, the text is whatever the suite logged, and not a reply.
    if (!exchange.command.empty())
      failure.cause = tidy(sys::first_line(exchange.reply.substr(0, kLongestDetail)), kLongestCause);
    failure.detail = detail_of(exchange.reply, crash_line(exchange.reply));
    std::erase(failure.detail, '\r');
    failure.log_line =
        line_at(exchange.command.empty() ? offset_ : begin + dialogue.offset_in_log(exchange.offset));
    return failure;
  }

  Failure& add(Failure failure) {
    failure.position = static_cast<int>(attempt_.checks.size());
    const size_t end = std::min(offset_, log_.size());
    const size_t begin = std::min(std::exchange(last_failure_offset_, end), end);
    if (!failure.is_effect) failure.is_effect = inferior_.explains(failure, log_.substr(begin, end - begin));
    if (attempt_.failures.size() >= kFailuresWithDetail) {
      failure.detail = sys::shorten(failure.detail, kLongestCause);
      failure.pattern = sys::shorten(failure.pattern, kLongestCause);
    }
    return attempt_.failures.emplace_back(std::move(failure));
  }

  int line_at(size_t offset) {
    if (offset == 0 || offset > log_.size()) return 0;
    const auto newlines = [&](size_t from, size_t to) {
      return static_cast<int>(std::count(log_.begin() + from, log_.begin() + to, '\n'));
    };
    line_ += offset >= line_offset_ ? newlines(line_offset_, offset) : -newlines(offset, line_offset_);
    line_offset_ = offset;
    return line_;
  }

  std::string detail_of(std::string_view text, std::string_view telling) const {
    return apply_masks(cut_around(text, telling, kLongestDetail), masks_);
  }

  std::string tidy(std::string_view text, size_t limit) const {
    return sys::shorten(apply_masks(text, masks_), limit);
  }

  std::string_view log_;
  const std::vector<Mask>& masks_;
  model::Attempt& attempt_;
  // The one that is being read.
  const Record* record_ = nullptr;
  const Record* skip_ = nullptr;
  size_t offset_ = 0;
  size_t last_failure_offset_ = 0;
  size_t segment_begin_ = 0;
  size_t line_offset_ = 0;
  int line_ = 1;
  std::string sent_;
  std::string sent_earlier_;
  // The log_line of the last ERROR, if no result has come since.
  std::optional<int> error_line_;
  LostInferior inferior_;
  // Why the debugger is gone, while it is.
  std::string crash_;
  std::string last_internal_error_;
  std::optional<Failure> death_;
  Builds builds_;
  TclError tcl_error_ = TclError::none;
};

}  // namespace

bool says_debugger_is_gone(std::string_view error) { return error.starts_with(kDebuggerGone); }

bool is_echo_of_crash(std::string_view error) {
  return error.starts_with("Couldn't send") || error.starts_with("Could not resync") ||
         error.starts_with("Process no longer exists") || says_debugger_is_gone(error) ||
         (sys::contains(error, "spawn id") && sys::contains(error, "not open"));
}

bool is_echo_of_tcl_error(std::string_view name) {
  return sys::contains(name, "testcase '") && name.ends_with("' aborted due to Tcl error");
}

std::string apply_masks(std::string_view text, const std::vector<Mask>& masks) {
  std::string masked(text);
  if (!sys::contains(text, "/")) return masked;
  for (const auto& mask : masks)
    masked = sys::replace_all(std::move(masked), mask.directory, mask.placeholder);
  return masked;
}

std::string_view without_file_prefix(std::string_view name, std::string_view file) {
  const size_t end = name.find(".exp:");
  // The prefix holds only the last directory of a file that lies deeper.
  if (end == std::string_view::npos || !file.ends_with(name.substr(0, end + 4))) return name;
  name.remove_prefix(end + 5);
  return name.starts_with(' ') ? name.substr(1) : name;
}

bool says_timeout(std::string_view name) {
  const std::string_view remarks = name.substr(model::bare_name(name).size());
  return sys::contains(remarks, "(time") || sys::contains(name, "(timeout) ");
}

void read_records(std::span<const Record> records, std::string_view log, const std::vector<Mask>& masks,
                  model::Attempt& attempt) {
  Reader reader(log, masks, attempt);
  for (const auto& record : records) reader.read(record);
  reader.finish();
}

}  // namespace dejagnu
