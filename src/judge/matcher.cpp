#include "judge/matcher.h"

#include <re2/re2.h>

#include <unordered_map>

#include "judge/version.h"
#include "sys/clock.h"

namespace judge {
namespace {

using model::Expectation;

// Names are bytes, so patterns match bytes.
std::unique_ptr<RE2> compile(const std::string& pattern) {
  RE2::Options options(RE2::Latin1);
  options.set_log_errors(false);
  auto regex = std::make_unique<RE2>(pattern, options);
  if (!regex->ok()) sys::fail("\"{}\" is not a regular expression: {}", pattern, regex->error());
  return regex;
}

bool fits(const std::string& glob, const std::string& value) {
  return glob.empty() || sys::glob_matches(glob, value);
}

bool fits_version(const std::string& range, std::string_view banner) {
  return range.empty() || in_range(version_in(banner), range);
}

bool fits_gpu(const std::string& glob, const std::string& kinds) {
  const auto each = sys::split(kinds, '+');
  return fits(glob, kinds) ||
         std::ranges::any_of(each, [&](auto kind) { return fits(sys::lower(glob), std::string(kind)); });
}

bool holds(const model::When& when, const model::Run& run, const model::JobKey& job) {
  if (when == model::When{}) return true;
  const auto here = configuration_of(run, job);
  const auto* toolchain = find_toolchain(run.settings, job.toolchain);
  return fits(sys::lower(when.toolchain), sys::lower(here.toolchain)) && fits(when.board, here.board) &&
         fits(when.flags, here.flags) && fits(when.check_type, here.check_type) &&
         fits_gpu(when.gpu, here.gpu) && fits(when.branch, here.branch) &&
         fits_version(when.compiler, toolchain != nullptr ? toolchain->version : "") &&
         fits_version(when.debugger, run.environment.debugger_version) &&
         std::ranges::all_of(
             when.labels, [&](const auto& label) { return fits(label.second, label_of(run, label.first)); });
}

}  // namespace

bool is_glob(std::string_view file) { return file.find_first_of("*?[") != std::string_view::npos; }

void validate(const model::ExpectationList& list, std::string_view source) {
  for (size_t i = 0; i < list.entries.size(); ++i) {
    const Expectation& entry = list.entries[i];
    try {
      if (!entry.pattern.empty()) compile(entry.pattern);
      if (!entry.cause.empty()) compile(entry.cause);
      fits_version(entry.when.compiler, "");
      fits_version(entry.when.debugger, "");
      if (!entry.expires.empty() && !sys::parse_date(entry.expires)) {
        sys::fail(R"("expires" must be a date as YYYY-MM-DD, and is "{}")", entry.expires);
      }
      if (entry.expect == model::Expect::skip && !(entry.checks.empty() && entry.pattern.empty())) {
        sys::fail(R"(only a whole file can be skipped; remove "checks" and "pattern")");
      }
    } catch (const sys::Error& error) {
      sys::fail("{}: entry {} ({}): {}", source, i + 1, entry.file, error.what());
    }
  }
}

struct Matcher::Index {
  std::unordered_map<std::string_view, Entries> by_file;
  Entries globs;
  std::unordered_map<std::string_view, std::unique_ptr<RE2>> regexes;

  bool finds(const std::string& pattern, std::string_view text) const {
    return RE2::PartialMatch({text.data(), text.size()}, *regexes.at(pattern));
  }
};

Matcher::Matcher(const model::Run& run) : run_(run), index_(std::make_unique<Index>()) {
  for (const auto& list : run.expectations) {
    for (const auto& entry : list.entries) {
      (is_glob(entry.file) ? index_->globs : index_->by_file[entry.file]).push_back(&entry);
      for (const auto* pattern : {&entry.pattern, &entry.cause}) {
        if (!pattern->empty() && !index_->regexes.contains(*pattern))
          index_->regexes[*pattern] = compile(*pattern);
      }
    }
  }
}

Matcher::~Matcher() = default;

Matcher::Entries Matcher::applying_to(const model::JobKey& job) const {
  const auto exact = index_->by_file.find(job.file);
  Entries entries = exact == index_->by_file.end() ? Entries() : exact->second;
  std::ranges::copy_if(index_->globs, std::back_inserter(entries),
                       [&](const Expectation* entry) { return sys::glob_matches(entry->file, job.file); });
  std::erase_if(entries, [&](const Expectation* entry) { return !holds(entry->when, run_, job); });
  return entries;
}

bool Matcher::names(const Expectation& entry, std::string_view check) const {
  if (entry.checks.empty() && entry.pattern.empty()) return true;
  return std::ranges::any_of(entry.checks,
                             [&](const std::string& name) { return model::bare_name(name) == check; }) ||
         (!entry.pattern.empty() && index_->finds(entry.pattern, check));
}

bool Matcher::allows_skip(const Entries& entries, std::string_view check) const {
  return std::ranges::any_of(entries, [&](const Expectation* entry) {
    return entry->expect == model::Expect::unsupported && names(*entry, check);
  });
}

const Expectation* Matcher::covering(const Entries& entries, const model::Failure& failure) const {
  for (const Expectation* entry : entries) {
    if (entry->expect != model::Expect::fail && entry->expect != model::Expect::flaky) continue;
    if (!sys::has(entry->kinds, failure.kind)) continue;
    if (failure.check ? !names(*entry, *failure.check) : !(entry->checks.empty() && entry->pattern.empty())) {
      continue;
    }
    if (entry->cause.empty() || index_->finds(entry->cause, failure.cause) ||
        index_->finds(entry->cause, failure.detail)) {
      return entry;
    }
  }
  return nullptr;
}

}  // namespace judge
