#include "xfail/line_entry.h"

#include <re2/re2.h>

#include <utility>
#include <vector>

#include "dejagnu/own_sum.h"
#include "dejagnu/reading.h"
#include "judge/patterns.h"
#include "judge/text_index.h"

namespace xfail {
namespace {

using model::Expectation;
using model::Kind;

// The kinds that the failure of a check can have.
std::vector<Kind> check_kinds() { return {Kind::wrong, Kind::timeout, Kind::crash, Kind::build}; }

// Outside GDB's suite a name holds no .exp file.
std::pair<std::string, std::string_view> split_off_file(std::string_view name, const std::string& otherwise) {
  const size_t end = name.find(".exp:");
  if (end == std::string_view::npos || sys::contains(name.substr(0, end), " ")) return {otherwise, name};
  return {std::string(name.substr(0, end + 4)), sys::trim(name.substr(end + 5))};
}

// As a run masks them.
std::string without_directories(std::string name) {
  static const RE2 outputs(R"((^|[\s"'=])/\S*?/outputs/gdb\.)", RE2::Latin1);
  static const RE2 suite(R"((^|[\s"'=])/\S*/testsuite/gdb\.)", RE2::Latin1);
  RE2::GlobalReplace(&name, outputs, R"(\1<attempt>/outputs/gdb.)");
  RE2::GlobalReplace(&name, suite, R"(\1<suite>/gdb.)");
  return name;
}

// The kind comes from the reader of real results, so that the entry matches the same line in a run.
Expectation exactly(std::string_view name, const std::string& file) {
  model::Attempt attempt{.job = {.file = split_off_file(name, file).first}};
  dejagnu::read_records(
      std::array{dejagnu::Record{.text = without_directories(fmt::format("FAIL: {}", name))}}, "", {},
      attempt);
  Expectation entry = entry_for_failure(attempt.failures.at(0), attempt.job.file);
  allow_failed_build(entry);
  return entry;
}

// The first word must be whole, as in riscv-gnu-toolchain: x.c is no prefix of x.cc.
Expectation beginning_with(std::string_view name, const std::string& otherwise) {
  if (name.empty()) sys::fail("it has no name, and as a prefix would excuse every failure");
  if (model::bare_name(name) != name) return exactly(name, otherwise);
  const bool is_one_word = !sys::contains(name, " ");
  if (is_one_word && name.ends_with(".exp"))
    return {.file = std::string(name), .pattern = "^", .kinds = check_kinds()};
  const auto [file, rest] = split_off_file(name, otherwise);
  return {.file = file,
          .pattern = "^" + judge::literal_pattern(rest) + (is_one_word && !rest.empty() ? R"((\s|$))" : ""),
          .kinds = check_kinds()};
}

std::string glob_for(std::string_view pattern) {
  std::string glob = sys::replace_all(sys::replace_all(std::string(pattern), "\\.", "."), ".*", "*");
  if (glob.find_first_of("\\()|+?{}^$") != std::string::npos || sys::contains(glob, "]*"))
    sys::fail("the file \"{}\" cannot be said as a glob; give each file a line of its own", pattern);
  return glob;
}

// As grep -E takes it: it must fit the start of the name. Names are matched without their remarks.
Expectation fitting(std::string_view name, const std::string& otherwise) {
  static const RE2 remark(R"((.*) \\\(([^()]*)\\\)\$?)", RE2::Latin1);
  static const RE2 file_first(R"((\S*)\\?\.exp(?:: ?(.*))?)", RE2::Latin1);
  Expectation entry{.file = otherwise, .kinds = check_kinds()};
  std::string pattern(name);
  if (std::string stem; RE2::FullMatch(std::string(name), file_first, &stem, &pattern)) {
    if (stem.ends_with('\\')) stem.pop_back();
    entry.file = glob_for(stem) + ".exp";
  } else if (RE2::PartialMatch(pattern, R"(^\S*\.exp)")) {
    sys::fail("its file is not followed by \": \", so it cannot be told from its check");
  }
  std::string head;
  std::string tail;
  const bool has_tail = RE2::FullMatch(pattern, remark, &head, &tail);
  if (const std::string ending = "x (" + tail + ")"; has_tail && model::bare_name(ending) == "x") {
    entry.kinds = exactly(ending, otherwise).kinds;
    pattern = head + "$";
  }
  judge::require_regex(pattern);
  entry.pattern = sys::contains(pattern, "|") ? fmt::format("^(?:{})", pattern) : "^" + pattern;
  return entry;
}

Expectation for_tcl_error(const std::string& file) {
  return {.file = file, .kinds = {Kind::error}, .cause = fmt::format("^{}", model::kTclError)};
}

// DejaGnu reports a Tcl error in three lines, of which the last is its cause.
std::optional<Expectation> for_error(std::string_view text, const std::string& file) {
  if (text.empty() || text.starts_with("tcl error ") || text.starts_with("in testcase ") ||
      text.starts_with("---"))
    return std::nullopt;
  if (dejagnu::says_debugger_is_gone(text))
    return entry_for_failure({.kind = Kind::crash, .cause = std::string(text)}, file);
  return Expectation{.file = file,
                     .kinds = {Kind::error},
                     .cause = fmt::format("^({})?{}", model::kTclError, judge::pattern_for(text).substr(1))};
}

}  // namespace

Expectation entry_for_failure(const model::Failure& failure, const std::string& file) {
  Expectation entry{.file = file, .kinds = {failure.kind}};
  if (failure.check) {
    entry.checks = {*failure.check};
  } else {
    entry.cause = judge::pattern_for(failure.cause);
    // With its log, a run knows the debugger's last words.
    if (failure.cause == dejagnu::kDebuggerGone) entry.cause += "|^Fatal signal: |^terminate called ";
  }
  return entry;
}

void allow_crash(Expectation& entry) {
  if (!entry.checks.empty() && !sys::has(entry.kinds, Kind::crash)) entry.kinds.push_back(Kind::crash);
}

void allow_failed_build(Expectation& entry) {
  static const RE2 building(R"((?i)\b(compil|build|prepare|assembl))", RE2::Latin1);
  // Only GDB's suite passes on a compiler's complaint.
  const bool may_be =
      entry.file.starts_with("gdb.") && !entry.checks.empty() && entry.kinds[0] == Kind::wrong;
  if (may_be && RE2::PartialMatch(entry.checks[0], building)) entry.kinds.push_back(Kind::build);
}

std::optional<Expectation> entry_for_line(std::string_view line, const std::string& file, Dialect dialect) {
  const size_t colon = line.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  std::string name(sys::trim(line.substr(colon + 1)));
  if (const auto stated = dejagnu::read_stated_failure(line))
    return entry_for_failure(stated->failure, std::string(stated->file));
  if (line.starts_with("ERROR:")) return for_error(name, file);
  const auto outcome = model::from_name<model::Outcome>(line.substr(0, colon));
  if (!outcome || !(is_failing(*outcome) || (dialect == Dialect::buildbot && is_tested(*outcome))))
    return std::nullopt;
  if (dejagnu::is_echo_of_tcl_error(name)) return for_tcl_error(split_off_file(name, file).first);
  if (dialect == Dialect::prefix) return beginning_with(name, file);
  if (dialect == Dialect::regex) return fitting(name, file);
  if (dialect != Dialect::buildbot) return exactly(name, file);
  // GDB's buildbot lists unreliable checks under any outcome, and numbers the repeats of a name.
  static const RE2 repeat(R"( <<\d+>>$)", RE2::Latin1);
  RE2::Replace(&name, repeat, "");
  Expectation entry = exactly(name, file);
  entry.expect = model::Expect::flaky;
  return entry;
}

}  // namespace xfail
