#include "xfail/list_exchange.h"

#include <set>

#include "codec/expectation_text.h"
#include "dejagnu/reading.h"
#include "judge/matcher.h"
#include "sys/clock.h"

namespace xfail {
namespace {

using model::Expectation;

// GCC's lists may put "flaky" and "expire=YYYYMMDD", with commas between them, and a bar before a result.
std::string_view take_attributes(std::string_view line, Expectation& entry) {
  constexpr std::string_view kExpire = "expire=";
  const size_t bar = line.find('|');
  if (bar == std::string_view::npos || sys::contains(line.substr(0, bar), ":")) return line;
  const std::string_view result = sys::trim(line.substr(bar + 1));
  if (!dejagnu::parse_result(result)) return line;
  for (const auto part : sys::split(line.substr(0, bar), ',')) {
    const std::string word = sys::lower(sys::trim(part));
    if (word == "flaky") {
      entry.expect = model::Expect::flaky;
    } else if (word.starts_with(kExpire)) {
      entry.expires = word.substr(kExpire.size());
      if (entry.expires.size() == 8) entry.expires.insert(6, "-").insert(4, "-");
      if (!sys::parse_date(entry.expires)) sys::fail("\"{}\" is not expire=YYYYMMDD", word);
    } else if (!word.empty()) {
      sys::fail("unknown attribute \"{}\"; there are flaky and expire=YYYYMMDD", word);
    }
  }
  return result;
}

// The kind comes from the reader of real results, so that the entry matches the same line in a run.
void describe_failure(std::string_view line, std::string_view name, Expectation& entry) {
  const size_t end = name.find(".exp:");
  const bool has_file = end != std::string_view::npos && !sys::contains(name.substr(0, end), " ");
  // Outside GDB's suite a name holds no .exp file, and is unique by itself.
  entry.file = has_file ? name.substr(0, end + 4) : "*";
  model::Attempt attempt{.job = {.file = entry.file}};
  dejagnu::read_records(std::array{dejagnu::Record{.text = std::string(line)}}, "", {}, attempt);
  entry.checks = {attempt.failures.at(0).check.value_or("")};
  entry.kinds = {attempt.failures.at(0).kind};
}

ImportedEntries read_fail_lines(std::string_view text, const std::string& source) {
  Entries entries;
  std::vector<size_t> left_out;
  size_t number = 0;
  for (const auto whole : sys::lines(text)) {
    ++number;
    std::string_view line = sys::trim(whole);
    if (line.empty() || line.starts_with('#')) continue;
    Expectation entry;
    try {
      if (line.starts_with("@include") || line.starts_with("@remove"))
        sys::fail("@include and @remove are not followed; import each file by itself");
      if (sys::contains(line, "\rFAIL:")) sys::fail("its lines end in CR alone; save it with LF or CRLF");
      line = take_attributes(line, entry);
    } catch (const sys::Error& error) {
      sys::fail("{}: line {}: {}", source, number, error.what());
    }
    if (const auto result = dejagnu::parse_result(line); result && is_failing(result->outcome)) {
      describe_failure(line, result->name, entry);
      entries.push_back(std::move(entry));
    } else {
      left_out.push_back(number);
    }
  }
  if (entries.empty())
    sys::fail("{} is not a list in JSON, and has no line such as \"FAIL: gdb.base/x.exp: name\"", source);
  ImportedEntries imported;
  add_entries(imported.entries, entries);
  if (!left_out.empty()) {
    imported.remarks.push_back(fmt::format("Left out {} with no FAIL or UNRESOLVED, the first at line {}.",
                                           sys::count_of(left_out.size(), "line"), left_out[0]));
  }
  return imported;
}

bool covers_whole_file(const Expectation& entry) {
  return entry.checks.empty() && entry.pattern.empty() && entry.cause.empty() && entry.expires.empty() &&
         std::set(entry.kinds.begin(), entry.kinds.end()).size() == model::kCountOf<model::Kind> &&
         entry.when == model::When{.toolchain = entry.when.toolchain};
}

}  // namespace

ImportedEntries read_foreign_list(std::string_view text, const std::string& source) {
  if (!sys::trim(text).starts_with('{')) return read_fail_lines(text, source);
  auto list = codec::decode_expectations(text, source, "");
  judge::validate(list, source);
  return {std::move(list.entries)};
}

ExportedList to_ignore_list(const Entries& entries) {
  constexpr std::array<std::pair<const char*, const char*>, 3> kLabels = {
      {{"", "Generic"}, {"gcc", "GCC"}, {"llvm", "LLVM"}}};
  std::map<std::string, std::set<std::string>> files;
  std::set<std::string> losses;
  for (const auto& entry : entries) {
    const std::string toolchain = sys::lower(entry.when.toolchain);
    const auto leave_out = [&](const std::string& why) {
      losses.insert(fmt::format("{}: left out, since AMD's form has no {}.", entry.file, why));
    };
    if (judge::is_glob(entry.file)) {
      leave_out("globs");
    } else if (entry.expect != model::Expect::fail && entry.expect != model::Expect::flaky) {
      leave_out(fmt::format("\"{}\"", name_of(entry.expect)));
    } else if (std::ranges::none_of(kLabels, [&](auto label) { return toolchain == label.first; })) {
      leave_out("toolchain " + toolchain);
    } else {
      files[toolchain].insert(entry.file);
      if (!covers_whole_file(entry)) losses.insert(entry.file + ": widened to every failure of the file.");
    }
  }
  codec::IgnoreList list;
  for (const auto& [toolchain, label] : kLabels)
    list.emplace_back(label, sys::Strings(files[toolchain].begin(), files[toolchain].end()));
  return {codec::encode_ignore_list(list), {losses.begin(), losses.end()}};
}

}  // namespace xfail
