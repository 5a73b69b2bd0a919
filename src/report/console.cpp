#include "report/console.h"

#include "report/wording.h"

namespace report {
namespace {

using model::JobResult;
using model::JudgedFailure;
using model::Outcome;
using model::Status;
using sys::printable;

constexpr size_t kExplainedPerJob = 3;
constexpr size_t kListedPerJob = 12;
constexpr size_t kLinesPerFailure = 6;
constexpr size_t kNamedPerReason = 4;
constexpr size_t kMostReasons = 15;

std::string section(const Style& style, std::string_view title, const std::string& body) {
  return body.empty() ? "" : fmt::format("\n{}\n{}", style.paint(Colour::bold, title), body);
}

std::string failure_lines(const JobResult& job, const JudgedFailure& lead, size_t explained,
                          bool has_baseline) {
  std::vector<const JudgedFailure*> shown = {&lead};
  std::map<const JudgedFailure*, size_t> folded;
  const JudgedFailure* root = &lead;
  for (const auto& failure : job.failures) {
    if (&failure == &lead) root = &lead;
    if (&failure == &lead || !failure.unexpected()) continue;
    const bool repeats_lead = !failure.failure->check &&
                              headline(*failure.failure) == headline(*lead.failure) &&
                              failure.failure->command == lead.failure->command;
    if (repeats_lead || (failure.follows && failure.failure->kind != model::Kind::unfinished)) {
      ++folded[repeats_lead ? &lead : root];
    } else {
      root = shown.emplace_back(&failure);
    }
  }
  std::string text;
  for (size_t i = 0; i < std::min(shown.size(), kListedPerJob); ++i) {
    const model::Failure& failure = *shown[i]->failure;
    const char* age = !has_baseline ? "" : shown[i]->in_baseline ? "  (also in the baseline)" : "  (new)";
    const bool in_full = i < explained && !shown[i]->follows;
    const bool brief = !in_full && i > 0 && failure.check && !failure.cause.empty();
    const std::string place =
        in_full || failure.place.empty()
            ? ""
            : fmt::format("  ({})", printable(fs::path(failure.place).filename().native()));
    text += fmt::format("    {}{}{}{}\n", printable(sys::shorten(headline(failure), 300)),
                        brief ? "  => " + printable(sys::shorten(failure.cause, 80)) : "", place, age);
    if (in_full) text += indented(explanation(failure, kLinesPerFailure), "      ");
    if (!shown[i]->near_miss.empty()) text += fmt::format("      {}\n", printable(shown[i]->near_miss));
    if (const size_t count = folded[shown[i]]; count > 0)
      text += fmt::format("      and {} after it\n", sys::count_of(count, "failure"));
  }
  if (shown.size() > kListedPerJob) text += fmt::format("    and {} more\n", shown.size() - kListedPerJob);
  return text;
}

std::string repro_line(const model::JudgedRun& judged, const JobResult& job, std::string_view more) {
  const std::string command = repro_command(judged, job.key());
  return command.empty() ? "" : fmt::format("    repro: {}{}\n", printable(command), more);
}

std::string job_text(const model::JudgedRun& judged, const JobResult& job, size_t explained,
                     const Style& style) {
  const JudgedFailure& lead = *job.leading_failure();
  std::string text = fmt::format("  {}", style.paint(Colour::red, printable(label_of(job.key()))));
  if (job.attempts.size() > 1) text += fmt::format("  {} attempts", job.attempts.size());
  if (!job.finding.empty()) text += ": " + printable(job.finding);
  text += "\n" + failure_lines(job, lead, explained, !judged.run.baseline_id.empty());
  if (explained > 0 || !job.racy.empty())
    text += indented(job_explanation(job, kLinesPerFailure / 2), "    ");
  text += indented(evidence_text(judged, job), "    ");
  return text + repro_line(judged, job, "");
}

std::string flaky_text(const model::JudgedRun& judged) {
  std::string text;
  for (const JobResult* job : judge::with_status(judged.judgement, Status::flaky)) {
    const model::Failure& failure = *job->leading_failure()->failure;
    text += fmt::format("  {}  passed on attempt {}{}\n    {}\n", printable(label_of(job->key())),
                        job->deciding->number, job->finding.empty() ? "" : ": " + printable(job->finding),
                        printable(sys::shorten(headline(failure), 300)));
    text += indented(explanation(failure, kLinesPerFailure), "      ") +
            indented(evidence_text(judged, *job), "    ");
    text += repro_line(judged, *job, " --repeat 20");
  }
  return text;
}

template <typename Describe>
std::string job_lines(const model::Judgement& judgement, Describe describe) {
  std::string text;
  for (const auto& job : judgement.jobs) {
    const std::string remark = describe(job);
    if (!remark.empty()) text += fmt::format("  {}  {}\n", printable(label_of(job.key())), printable(remark));
  }
  return text;
}

std::string why_fixed(const JobResult& job) {
  return job.status == Status::fixed ? "an expectation says that it fails; remove or narrow the entry" : "";
}

std::string surprise_passes(const JobResult& job) {
  if (job.deciding == nullptr) return {};
  sys::Strings names;
  for (const auto& check : job.deciding->checks) {
    if (check.outcome != Outcome::xpass && check.outcome != Outcome::kpass) continue;
    names.push_back(fmt::format("{}: {}", name_of(check.outcome), check.name));
  }
  if (names.empty()) return {};
  return sys::shorten(names[0], 200) +
         (names.size() > 1 ? fmt::format(" (and {} more)", names.size() - 1) : "");
}

// Where the first of them gave up. A probe's error or a file that said nothing needs its log too.
std::string skip_lines(const model::JudgedRun& judged, const JobResult& job) {
  if (job.status != Status::skipped || job.deciding == nullptr) return {};
  const bool needs_log = !job.deciding->skip_cause.empty() || job.deciding->checks.empty();
  return indented(job_explanation(job, kLinesPerFailure), "    ") +
         (needs_log ? indented(evidence_text(judged, job), "    ") : "");
}

std::string reasons_text(const model::JudgedRun& judged, Status status) {
  const auto& groups = judged.findings.by_reason(status);
  std::string text;
  for (size_t i = 0; i < std::min(groups.size(), kMostReasons); ++i) {
    const auto& [reason, jobs] = groups[i];
    sys::Strings files;
    for (const JobResult* job : jobs) {
      const bool alone =
          std::ranges::count_if(jobs, [&](auto* other) { return other->key().file == job->key().file; }) == 1;
      const std::string name = alone ? label_of(job->key()) : job->key().file;
      if (files.size() <= kNamedPerReason && !sys::has(files, name)) files.push_back(name);
      if (files.size() > kNamedPerReason) break;
    }
    if (files.size() > kNamedPerReason) files.back() = "…";
    text += fmt::format("  {}: {}\n    {}\n", sys::count_of(jobs.size(), "job"),
                        printable(sys::shorten(reason, 200)), printable(sys::join(files, ", ")));
    text += skip_lines(judged, *jobs[0]);
  }
  if (groups.size() > kMostReasons)
    text += fmt::format("  and {} more reasons, in report.json\n", groups.size() - kMostReasons);
  return text;
}

std::string closing_line(const model::JudgedRun& judged) {
  const auto& jobs = judged.judgement.jobs;
  const size_t reused = std::ranges::count_if(jobs, [](const JobResult& job) { return job.reused(); });
  return fmt::format("\n{}{}{} in {}; run {}{}\n", indented(judged.findings.builds, ""),
                     sys::count_of(jobs.size(), "job"), reused > 0 ? fmt::format(" ({} reused)", reused) : "",
                     sys::duration_text(seconds_of(judged.run)), judged.run.id,
                     judged.directory.empty() ? "" : " is in " + printable(judged.directory.native()));
}

}  // namespace

std::vector<std::vector<Cell>> toolchain_rows(const model::Judgement& judgement) {
  constexpr std::array kStatuses = {Status::passed, Status::failed,  Status::flaky,  Status::expected,
                                    Status::fixed,  Status::skipped, Status::not_run};
  model::Tally<Outcome> all;
  for (const auto& toolchain : judgement.toolchains) all += toolchain.checks;
  std::vector<Outcome> outcomes;
  for (const auto outcome : model::all_of<Outcome>()) {
    if (outcome <= Outcome::fail || all[outcome] > 0) outcomes.push_back(outcome);
  }
  std::vector<std::vector<Cell>> rows = {{{"toolchain", Colour::bold}, {"verdict", Colour::bold}}};
  for (const auto status : kStatuses) rows[0].push_back({std::string(name_of(status)), Colour::bold});
  for (const auto outcome : outcomes) rows[0].push_back({std::string(name_of(outcome)), Colour::dim});
  for (const auto& toolchain : judgement.toolchains) {
    auto& row = rows.emplace_back();
    row = {{toolchain.name}, {std::string(name_of(toolchain.verdict)), colour_of(toolchain.verdict)}};
    for (const auto status : kStatuses) {
      row.push_back({std::to_string(toolchain.jobs[status]),
                     toolchain.jobs[status] > 0 ? colour_of(status) : Colour::dim});
    }
    for (const auto outcome : outcomes)
      row.push_back({std::to_string(toolchain.checks[outcome]), Colour::dim});
  }
  return rows;
}

std::string failures_text(const model::JudgedRun& judged, const Style& style) {
  std::string text;
  for (const auto& problem : judged.findings.problems) {
    const size_t count = problem.jobs.size();
    text += fmt::format(
        "\n{} {}\n", style.paint(Colour::red, count == 1 ? "FAILED" : fmt::format("FAILED, {} jobs:", count)),
        style.paint(Colour::bold, printable(problem.signature)));
    for (const auto& finding : blame_for(judged.run, problem.signature))
      text += fmt::format("  blame: {}\n", printable(finding));
    for (const JobResult* job : problem.jobs)
      text += job_text(judged, *job, job == problem.jobs[0] ? kExplainedPerJob : 0, style);
  }
  return text;
}

std::string changes_text(const model::JudgedRun& judged) {
  sys::Strings lines = judged.findings.changes;
  if (!judged.findings.against_baseline.empty()) lines.push_back(judged.findings.against_baseline);
  std::string text;
  for (const auto& line : lines) text += printable(line) + "\n";
  return text.empty() ? text : "\n" + text;
}

std::string cut_offs_text(const model::JudgedRun& judged) {
  std::string text;
  for (const JobResult* job : judged.findings.cut_off)
    text += fmt::format("  {}  {}\n{}", printable(label_of(job->key())), printable(job->reason),
                        indented(cut_off_text(judged, *job), "    "));
  return text;
}

std::string skips_text(const model::JudgedRun& judged) { return reasons_text(judged, Status::skipped); }

std::string console_report(const model::JudgedRun& judged, const Style& style) {
  const model::Judgement& judgement = judged.judgement;
  std::string text =
      changes_text(judged) + "\n" + table(toolchain_rows(judgement), 2, style) + failures_text(judged, style);
  text += section(style, "Flaky", flaky_text(judged));
  text += section(style, "Fixed", job_lines(judgement, why_fixed));
  text += section(style, "Passed, though the suite expects a failure", job_lines(judgement, surprise_passes));
  text += section(style, "Cut off", cut_offs_text(judged));
  text += section(style, "Skipped", skips_text(judged));
  text += section(style, "Not run", reasons_text(judged, Status::not_run));
  for (const auto& [toolchain, files] : judged.findings.exclusive_failures) {
    std::string lines;
    for (const auto& file : files) lines += fmt::format("  {}\n", printable(file));
    text += section(style, fmt::format("Failing only under {}", printable(toolchain)), lines);
  }
  std::string notes;
  for (const auto& notice : judged.findings.notices) notes += fmt::format("  {}\n", printable(notice));
  text += section(style, "Notes", notes) + closing_line(judged);
  return text + style.paint(colour_of(judgement.verdict), printable(verdict_line(judgement))) + "\n";
}

std::string run_heading(const model::Run& run, std::string_view debugger_origin,
                        std::string_view suite_origin) {
  const model::Settings& settings = run.settings;
  const auto from = [](std::string_view origin) {
    return origin.empty() ? "" : fmt::format(" ({})", origin);
  };
  std::vector<std::vector<Cell>> rows;
  const auto add = [&](const std::string& name, const std::string& value) {
    rows.push_back({{name}, {value}});
  };
  if (!settings.debugger.empty()) {
    add("debugger",
        fmt::format("{}{}: {}", settings.debugger, from(debugger_origin), run.environment.debugger_version));
  }
  if (!settings.suite.empty()) add("suite", fmt::format("{}{}", settings.suite, from(suite_origin)));
  for (const auto& toolchain : settings.toolchains) {
    if (toolchain.cc.empty()) continue;
    add(toolchain.name,
        fmt::format("{}, {}, {}: {}", toolchain.cc, toolchain.cxx, toolchain.fortran, toolchain.version));
    for (const auto& missing : toolchain.missing)
      add("", fmt::format("{} is not installed; files that need it are skipped", missing));
  }
  if (settings.is_dejagnu()) add("setup", setup_text(run));
  for (const auto& gpu : run.environment.gpus) {
    add("GPU " + gpu.id + (gpu.host.empty() ? "" : " on " + gpu.host),
        gpu.model.empty() ? "as named by --gpus"
                          : fmt::format("{} ({}), driver {}", gpu.model, gpu.target, gpu.driver));
  }
  for (const auto& list : run.expectations) {
    add("xfail", fmt::format("{}, version {}: {}", list.name, list.version,
                             sys::count_of(list.entries.size(), "expectation")));
  }
  if (!run.baseline_id.empty()) add("baseline", run.baseline_id);
  return table(rows, 2);
}

}  // namespace report
