#include "pages/expect_command.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "judge/masks.h"
#include "judge/patterns.h"
#include "model/list_names.h"
#include "pages/job_view.h"

namespace pages {
namespace {

// Nobody reads a longer one before pasting it, and a terminal may cut it.
constexpr size_t kLongestCommand = 4000;

// A value that begins with a dash would be taken for a flag.
void add_flag(sys::Strings& words, const std::string& flag, const std::string& value) {
  if (value.starts_with('-')) {
    words.push_back(flag + "=" + value);
  } else {
    words.insert(words.end(), {flag, value});
  }
}

sys::Strings adding(const model::Expectation& entry) {
  sys::Strings words = {"dejaroc", "xfail", "add", entry.file};
  for (const auto& check : entry.checks) add_flag(words, "--check", check);
  const model::When& when = entry.when;
  for (const auto& [flag, value] : std::to_array<std::pair<const char*, std::string>>(
           {{"--pattern", entry.pattern},
            {"--kind", std::string(name_of(entry.kinds.at(0)))},
            {"--cause", entry.cause},
            {"--toolchain", when.toolchain},
            {"--board", when.board},
            {"--flags", when.flags},
            {"--check-type", when.check_type},
            {"--gpu", when.gpu},
            {"--expect", entry.expect == model::Expect::flaky ? "flaky" : ""}})) {
    if (!value.empty()) add_flag(words, flag, value);
  }
  return words;
}

sys::Strings accepting(const model::JobResult& job, const model::JudgedFailure* only,
                       const std::string& run_name) {
  sys::Strings words = {"dejaroc", "xfail", "accept", run_name};
  add_flag(words, "--file", judge::literal_glob(job.key().file));
  add_flag(words, "--toolchain", job.key().toolchain);
  if (only != nullptr) add_flag(words, "--signature", sys::printable(only->signature));
  if (job.status == model::Status::flaky) words.emplace_back("--flaky");
  return words;
}

// An attempt that lacks the check's name may have it with another id.
std::set<const model::Failure*> checks_like(const model::Failure& chosen, const model::JobResult& job) {
  std::set<const model::Failure*> found;
  const std::string name = chosen.check.value_or("");
  const std::string masked = judge::masked(name);
  for (const model::Attempt* attempt : job.attempts) {
    const bool has_name = std::ranges::any_of(
        attempt->checks, [&](const model::Check& check) { return model::bare_name(check.name) == name; });
    for (const model::Failure& failure : attempt->failures) {
      if (failure.check && failure.kind == chosen.kind &&
          (has_name ? *failure.check == name : judge::masked(*failure.check) == masked))
        found.insert(&failure);
    }
  }
  return found;
}

judge::EntryMaker::Wanted same_as(const model::JudgedFailure* only, const model::JobResult& job) {
  if (only == nullptr) return [](const auto&) { return true; };
  if (!only->failure->check)
    return [only](const auto& one) { return !one.failure->check && one.signature == only->signature; };
  return [alike = checks_like(*only->failure, job)](const auto& one) { return alike.contains(one.failure); };
}

}  // namespace

std::string expect_command(const model::Run& run, const judge::EntryMaker& maker, const model::JobResult& job,
                           const model::JudgedFailure* only, const std::string& run_name) {
  const model::ExpectationList* list = model::named_list(run.expectations);
  const auto finished = [&](sys::Strings words) {
    if (list != nullptr && !list->source.empty()) add_flag(words, "--xfail", list->source);
    add_flag(words, "--reason", "seen in " + run_name);
    return pasteable(words);
  };
  // `accept` then asks for the list, where `add` would write to another.
  if (list != nullptr && list->source.empty()) return finished(accepting(job, only, run_name));
  sys::Strings commands;
  for (const auto& entry : maker.entries_for(job, same_as(only, job)))
    commands.push_back(finished(adding(entry)));
  std::string line = sys::join(commands, " && ");
  // No argument can hold a NUL.
  if (line.size() <= kLongestCommand && !sys::contains(line, "\\x00")) return line;
  return finished(accepting(job, only, run_name));
}

}  // namespace pages
