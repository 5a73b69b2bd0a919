#include "report/junit.h"

#include <pugixml.hpp>
#include <sstream>

#include "report/output.h"
#include "report/wording.h"

namespace report {
namespace {

using model::JobResult;
using model::Status;

// Escaping can make text five times as long.
constexpr size_t kTextBudget = 4'000'000;
constexpr size_t kLongestText = 16'000;

void set(pugi::xml_node node, const char* name, std::string_view value) {
  node.append_attribute(name) = sys::printable(value).c_str();
}

pugi::xml_node add_outcome(pugi::xml_node test, const char* element, std::string_view type,
                           std::string_view message) {
  pugi::xml_node node = test.append_child(element);
  set(node, "message", sys::shorten(message, 200));
  if (!type.empty()) set(node, "type", type);
  return node;
}

void add_text(pugi::xml_node node, std::string_view text) {
  if (!text.empty()) node.text() = sys::printable_lines(text).c_str();
}

std::string failures_as_text(const model::JudgedRun& judged, const model::Attempt& attempt, size_t limit,
                             const sys::Strings& remarks = {}) {
  std::string text = fmt::format("log: {}\n", path_of(judged, attempt, "gdb.log"));
  if (const auto repro = repro_command(judged, attempt.job); !repro.empty())
    text += fmt::format("repro: {}\n", repro);
  for (const auto& remark : remarks) {
    if (!remark.empty()) text += remark + "\n";
  }
  for (const auto& failure : attempt.failures) {
    if (text.size() > limit) break;
    text += fmt::format("\n{}\n{}\n", headline(failure), explanation(failure));
  }
  return sys::shorten(sys::printable_lines(text), limit);
}

void add_job(pugi::xml_node suite, const model::JudgedRun& judged, const JobResult& job, size_t limit) {
  pugi::xml_node test = suite.append_child("testcase");
  const fs::path file = job.key().file;
  // Jenkins splits a class name into package and class at its last dot.
  set(test, "classname",
      fmt::format("{}.{}", job.key().toolchain, sys::replace_all(file.parent_path(), ".", "_")));
  set(test, "name", label_of(job.key()));
  set(test, "file", job.key().file);
  if (const Place place = place_of(job); place.line > 0 && place.file == job.key().file)
    set(test, "line", std::to_string(place.line));
  double seconds = 0;
  for (const auto* attempt : job.attempts) seconds += attempt->seconds;
  set(test, "time", fmt::format("{:.3f}", seconds));

  const auto* lead = job.leading_failure();
  if (job.fails_run && job.status == Status::failed) {
    sys::Strings remarks = judged.findings.changes;
    remarks.insert(remarks.end(), {near_miss_of(job), job_explanation(job)});
    add_outcome(test, "failure", name_of(lead->failure->kind), headline(*lead->failure)).text() =
        failures_as_text(judged, *job.deciding, limit, remarks).c_str();
  } else if (job.fails_run) {
    add_outcome(test, "failure", "strict",
                fmt::format("--strict: {}, or has an XPASS or KPASS", name_of(job.status)));
  } else if (job.status == Status::not_run) {
    sys::Strings parts = judged.findings.changes;
    parts.push_back(cut_off_text(judged, job));
    std::erase(parts, "");
    add_text(add_outcome(test, "error", "not-run", job.reason), sys::join(parts, "\n"));
  } else if (job.status == Status::failed || job.status == Status::expected) {
    const char* why = job.status == Status::failed ? "also in the baseline" : "expected";
    add_outcome(test, "skipped", "", fmt::format("{}: {}", why, headline(*lead->failure)));
  } else if (job.status == Status::skipped) {
    add_text(add_outcome(test, "skipped", "", job.reason), job_explanation(job, 6));
  }
  if (job.status != Status::flaky && !(job.status == Status::failed && job.fails_run)) return;
  for (const auto* attempt : job.attempts) {
    if (attempt == job.deciding || attempt->failures.empty() || attempt->standing != model::Standing::counts)
      continue;
    const model::Failure& first = attempt->failures[0];
    add_outcome(test, job.status == Status::flaky ? "flakyFailure" : "rerunFailure", name_of(first.kind),
                headline(first))
        .append_child("stackTrace")
        .text() = failures_as_text(judged, *attempt, limit).c_str();
  }
}

void add_counts(pugi::xml_node node) {
  for (const auto& [attribute, path] : {std::pair{"tests", ".//testcase"},
                                        {"failures", ".//testcase/failure"},
                                        {"errors", ".//testcase/error"},
                                        {"skipped", ".//testcase/skipped"}}) {
    set(node, attribute, std::to_string(node.select_nodes(path).size()));
  }
}

}  // namespace

std::string junit_report(const model::JudgedRun& judged) {
  const auto& attempts = judged.run.attempts;
  const size_t texts = std::ranges::count_if(attempts, [](auto& one) { return !one.failures.empty(); });
  const size_t limit = std::min(kLongestText, kTextBudget / std::max<size_t>(texts, 1));

  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites");
  set(root, "name", "dejaroc " + judged.run.id);
  set(root, "time", fmt::format("{:.3f}", seconds_of(judged.run)));
  for (const auto& toolchain : judged.judgement.toolchains) {
    pugi::xml_node suite = root.append_child("testsuite");
    set(suite, "name", toolchain.name);
    for (const auto& job : judged.judgement.jobs) {
      if (job.key().toolchain == toolchain.name) add_job(suite, judged, job, limit);
    }
    add_counts(suite);
  }
  if (judged.judgement.verdict != model::Verdict::pass && !root.select_node(".//failure | .//error")) {
    pugi::xml_node suite = root.append_child("testsuite");
    set(suite, "name", "dejaroc");
    pugi::xml_node test = suite.append_child("testcase");
    set(test, "classname", "dejaroc.run");
    set(test, "name", "verdict");
    add_outcome(test, "error", name_of(judged.judgement.verdict), verdict_line(judged.judgement));
    add_counts(suite);
  }
  add_counts(root);
  std::ostringstream text;
  document.save(text, "  ");
  return without_commands(text.str());
}

}  // namespace report
