#include "amd/layout.h"

#include <set>

#include "report/wording.h"

namespace amd {
namespace {

using model::JobResult;
using model::Kind;
using model::Status;
using model::Verdict;
using sys::printable;

constexpr std::string_view kGood = "[✓]";
constexpr std::string_view kBad = "[X]";
constexpr std::string_view kNote = "[!]";
constexpr std::string_view kFlaky = "[~]";

std::string subsection(std::string_view toolchain) {
  return fmt::format("\n{:-^80}\n", fmt::format(" {} ", toolchain_label(toolchain)));
}

// AMD's script sees no failure in these, and its ignore list could only excuse the whole file for them.
bool is_accepted_by_cause(const model::JudgedFailure& one) {
  return !one.unexpected() && !one.expectation->cause.empty() &&
         (one.failure->kind == Kind::build || one.failure->kind == Kind::sanitizer);
}

model::JobResults jobs_of(const model::Judgement& judgement, const std::string& toolchain) {
  model::JobResults jobs;
  for (const auto& job : judgement.jobs) {
    if (job.key().toolchain == toolchain) jobs.push_back(&job);
  }
  return jobs;
}

// Pairs of file and text, in the order of the files.
using Entries = std::vector<std::pair<std::string, std::string>>;

std::map<std::string, Entries> categories_of(const model::JobResults& jobs) {
  std::map<std::string, Entries> categories;
  for (const JobResult* job : jobs) {
    if (job->deciding == nullptr) continue;
    const std::string& file = job->key().file;
    for (const auto& check : job->deciding->checks) {
      if (check.outcome != model::Outcome::pass)
        categories[std::string(name_of(check.outcome))].emplace_back(file, check.name);
    }
    for (const auto& judged : job->failures) {
      const model::Failure& failure = *judged.failure;
      if (failure.kind == Kind::timeout)
        categories["TIMEOUT"].emplace_back(file, failure.check.value_or("") + " (timeout)");
      if (!failure.check && !is_accepted_by_cause(judged))
        categories["ERROR"].emplace_back(file, failure.cause);
    }
    if (job->status == Status::flaky)
      categories["FLAKY"].emplace_back(file, "initially failed, passed on retry");
  }
  return categories;
}

std::string entries_text(const Entries& entries, Listing listing) {
  std::string text;
  fs::path last;
  for (const auto& [file, name] : entries) {
    const fs::path path = file;
    if (listing == Listing::flat) {
      text += fmt::format("      {}: {}\n", printable(file), printable(name));
      continue;
    }
    if (path.parent_path() != last.parent_path())
      text += fmt::format("    * {}\n", printable(path.parent_path().native()));
    if (path != last) text += fmt::format("      * {}\n", printable(path.filename().native()));
    text += fmt::format("        * {}\n", printable(name));
    last = path;
  }
  return text;
}

std::string comparison(const model::Judgement& judgement) {
  if (judgement.toolchains.size() < 2) return {};
  std::multiset<std::string> all;
  for (const auto& toolchain : judgement.toolchains) {
    for (auto& file : failed_files(judgement, toolchain.name)) all.insert(std::move(file));
  }
  std::string text = section("EXCLUSIVE FAILING TESTS COMPARISON");
  for (const auto& toolchain : judgement.toolchains) {
    std::string lines;
    for (const auto& file : failed_files(judgement, toolchain.name)) {
      if (all.count(file) == 1) lines += fmt::format("  {} {}\n", kBad, printable(file));
    }
    text += subsection(toolchain.name) + (lines.empty() ? "  No exclusive failing tests.\n" : lines);
  }
  return text;
}

// The lists under one toolchain of the final status.
struct StatusLists {
  using List = std::set<std::string>;
  List flaky, generic, specific, unexpected, old, unused, crashes, builds, sanitizers, not_run;

  void add(const JobResult& job) {
    const std::string& file = job.key().file;
    if (job.status == Status::flaky) flaky.insert(file);
    if (job.status == Status::not_run) not_run.insert(file);
    if (job.status == Status::failed) (job.fails_run ? unexpected : old).insert(file);
    for (const auto& judged : job.failures) {
      const std::string with_cause = fmt::format("{}: {}", file, judged.failure->cause);
      if (judged.failure->kind == Kind::build) builds.insert(with_cause);
      if (judged.failure->kind == Kind::sanitizer) sanitizers.insert(with_cause);
      if (job.status != Status::failed && !judged.unexpected() && !is_accepted_by_cause(judged)) {
        (judged.expectation->when.toolchain.empty() ? generic : specific).insert(file);
        if (judged.failure->kind == Kind::crash && !judged.in_baseline) crashes.insert(with_cause);
      }
    }
  }
};

std::string counted_list(std::string_view mark, std::string_view title, const StatusLists::List& items) {
  if (items.empty()) return {};
  std::string text = fmt::format("{} {} ({}):\n", mark, title, items.size());
  for (const auto& item : items) text += fmt::format("      {}\n", printable(item));
  return text;
}

std::string toolchain_status(const model::Judgement& judgement, const model::ToolchainResult& toolchain) {
  const sys::Strings failed = failed_files(judgement, toolchain.name);
  StatusLists lists;
  std::set<std::string> ran;
  for (const JobResult* job : jobs_of(judgement, toolchain.name)) {
    lists.add(*job);
    if (job->deciding != nullptr) ran.insert(job->key().file);
  }
  for (const auto& use : judgement.expectations) {
    const auto& entry = *use.expectation;
    const bool applies = entry.when.toolchain.empty() || entry.when.toolchain == toolchain.name;
    // An entry with a cause is not from the ignore list.
    if (!entry.cause.empty()) continue;
    if (applies && ran.contains(entry.file) && !sys::has(failed, entry.file)) lists.unused.insert(entry.file);
  }
  const bool pass = toolchain.verdict == Verdict::pass;
  const std::string label = toolchain_label(toolchain.name);
  std::string text = fmt::format("{} {}: {}\n", pass ? kGood : kBad, label, pass ? "PASS" : "FAIL");
  if (!failed.empty()) text += fmt::format("{} Total Failed Tests: {}\n", kBad, failed.size());
  return text + counted_list(kFlaky, "Flaky Tests (passed after retry)", lists.flaky) +
         counted_list(kNote, "Ignored Failures (Generic)", lists.generic) +
         counted_list(kNote, fmt::format("Ignored Failures ({})", label), lists.specific) +
         counted_list(kBad, "Unexpected Failures", lists.unexpected) +
         counted_list(kNote, "Failures That the Baseline Has Too", lists.old) +
         counted_list(kNote, "Unused Ignored Failures", lists.unused) +
         counted_list(kNote, "New Crashes in Ignored Files", lists.crashes) +
         counted_list(kNote, "Build Failures", lists.builds) +
         counted_list(kNote, "Sanitizer Reports", lists.sanitizers) +
         counted_list(kBad, "Not Run", lists.not_run) + "\n";
}

}  // namespace

sys::Strings failed_files(const model::Judgement& judgement, const std::string& toolchain) {
  std::set<std::string> files;
  for (const JobResult* job : jobs_of(judgement, toolchain)) {
    if (!std::ranges::all_of(job->failures, is_accepted_by_cause)) files.insert(job->key().file);
  }
  return {files.begin(), files.end()};
}

std::string section(std::string_view title) {
  const std::string rule(80, '=');
  return fmt::format("\n{0}\n{1:>{2}}\n{0}\n", rule, title, 40 + title.size() / 2);
}

std::string analysis(const model::Judgement& judgement, Listing listing) {
  static const std::vector<std::pair<std::string, std::string_view>> order = {
      {"FAIL", kBad},      {"ERROR", kBad},        {"UNRESOLVED", kBad}, {"TIMEOUT", kNote},
      {"UNTESTED", kNote}, {"UNSUPPORTED", kNote}, {"XFAIL", kNote},     {"KFAIL", kNote},
      {"XPASS", kNote},    {"KPASS", kNote},       {"FLAKY", kFlaky}};
  std::string text = section("COMBINED GDB TESTSUITE ANALYSIS");
  for (const auto& toolchain : judgement.toolchains) {
    text += subsection(toolchain.name) +
            fmt::format("  {} PASS: {}\n", kGood, toolchain.checks[model::Outcome::pass]);
    auto categories = categories_of(jobs_of(judgement, toolchain.name));
    for (const auto& [name, mark] : order) {
      const Entries& entries = categories[name];
      if (!entries.empty())
        text += fmt::format("  {} {}: {}\n{}", mark, name, entries.size(), entries_text(entries, listing));
    }
  }
  return text + comparison(judgement);
}

std::string final_status(const model::JudgedRun& judged) {
  std::string text = section("FINAL TEST STATUS");
  for (const auto& toolchain : judged.judgement.toolchains)
    text += toolchain_status(judged.judgement, toolchain);
  std::map<std::string, size_t> skipped_on_gpu;
  for (const JobResult* job : judge::with_status(judged.judgement, Status::skipped)) {
    if (job->job->gpu != model::GpuNeed::none) ++skipped_on_gpu[job->reason];
  }
  for (const auto& [reason, count] : skipped_on_gpu) {
    text += fmt::format("{} {} skipped: {}\n", kNote, sys::count_of(count, "GPU job"), printable(reason));
  }
  return text + overall_status(judged);
}

std::string overall_status(const model::JudgedRun& judged) {
  std::string text;
  for (const auto& notice : judged.findings.notices) text += fmt::format("{} {}\n", kNote, printable(notice));
  for (const auto& reason : judged.judgement.reasons) text += fmt::format("{} {}\n", kBad, printable(reason));
  text += fmt::format("Run {} took {}, and is in {}\n", judged.run.id,
                      sys::duration_text(seconds_of(judged.run)), printable(judged.directory.native()));
  const bool pass = judged.judgement.verdict == Verdict::pass;
  return text + section(fmt::format("{} OVERALL STATUS: {}", pass ? kGood : kBad, pass ? "PASS" : "FAIL"));
}

std::string timing_log_text(const model::Judgement& judgement) {
  // The longest attempt that had no failure; a file that never had one goes last.
  std::map<std::pair<std::string, std::string>, std::multimap<double, std::string, std::greater<>>> groups;
  for (const auto& job : judgement.jobs) {
    double longest = -1;
    for (const auto* attempt : job.attempts) {
      if (attempt->complete && attempt->failures.empty()) longest = std::max(longest, attempt->seconds);
    }
    groups[{toolchain_label(job.key().toolchain), fs::path(job.key().file).parent_path()}].emplace(
        longest, job.key().file);
  }
  std::string text;
  for (const auto& [group, files] : groups) {
    text += fmt::format("{}{}: {}\n", text.empty() ? "" : "\n", group.first, group.second);
    for (const auto& [seconds, file] : files)
      text += fmt::format("  {:>10}  {}\n", seconds < 0 ? "N/A" : fmt::format("{:.2f}s", seconds), file);
  }
  return text;
}

}  // namespace amd
