#include "blame/blame.h"

#include "blame/report.h"
#include "judge/findings.h"
#include "repro/inert.h"

namespace blame {
namespace {

using model::Blame;
using model::Culprit;

std::vector<Culprit> culprits_of(const Answer& answer) {
  switch (answer.kind) {
    case Answer::Kind::parts: return culprits_in(answer.parts);
    case Answer::Kind::flaky: return {Culprit::flaky};
    case Answer::Kind::machine: return {Culprit::machine};
    default: return {Culprit::unknown};
  }
}

bool went_well(const model::JudgedRun* good, const model::JobKey& key) {
  return good == nullptr || std::ranges::any_of(good->judgement.jobs, [&](const model::JobResult& job) {
           return job.key().file == key.file && job.key().board == key.board &&
                  (job.key().toolchain == key.toolchain || good->run.settings.toolchains.size() == 1) &&
                  (job.status == model::Status::passed || job.status == model::Status::fixed);
         });
}

// Answers that differ only in their evidence are one.
void add(std::vector<Blame>& all, Blame one) {
  const auto same = std::ranges::find_if(all, [&](const Blame& other) {
    return other.signature == one.signature && other.blamed == one.blamed &&
           (other.finding == one.finding || one.blamed[0] == Culprit::flaky);
  });
  if (same == all.end()) return all.push_back(std::move(one));
  same->jobs.insert(same->jobs.end(), one.jobs.begin(), one.jobs.end());
  same->trials.insert(same->trials.end(), one.trials.begin(), one.trials.end());
}

// The jobs have one toolchain and board, and the quickest comes first.
void blame_jobs(const model::JobResults& jobs, const Origin& good, const Origin& bad,
                const live::ExecutionOptions& execution, const Laboratory::OnTrial& on_trial,
                std::vector<Blame>& all) {
  const Sides sides(good, bad, jobs[0]->key());
  const Laboratory laboratory(sides, bad.judged->run, jobs, execution, on_trial);
  const Lab lab = [&](const std::vector<Request>& requests, Counts& counts) {
    laboratory.carry_out(requests, counts);
  };
  const Circumstances circumstances{sides.differing(), sides.doubt_of_good(), sides.doubt_of_bad(),
                                    [&](size_t job) { return went_well(good.judged, jobs[job]->key()); }};
  std::map<std::string, std::vector<size_t>> causes;
  for (size_t job = 0; job < jobs.size(); ++job)
    causes[jobs[job]->leading_failure()->signature].push_back(job);
  for (const auto& [signature, places] : causes) {
    Counts counts;
    for (const Answer& answer : inquire(places, circumstances, lab, counts)) {
      Blame one{.signature = signature,
                .blamed = culprits_of(answer),
                .libraries = libraries_in(answer.parts),
                .finding = finding_of(answer, sides, counts[{sides.differing(), answer.jobs[0]}]),
                .good_run = good.judged != nullptr ? good.judged->run.id : ""};
      for (const size_t job : answer.jobs) one.jobs.push_back(jobs[job]->key());
      one.bisect = bisect_commands(answer.parts, *bad.judged, one.jobs[0], execution.database);
      for (const auto& [key, count] : counts) {
        if (sys::has(answer.jobs, key.second) && count.tries() > 0)
          one.trials.push_back(laboratory.trial_of(key.first, key.second, count));
      }
      add(all, std::move(one));
    }
  }
}

}  // namespace

std::vector<Blame> find_blame(const Origin& good, const Origin& bad, const live::ExecutionOptions& execution,
                              const Laboratory::OnTrial& on_trial) {
  std::map<std::pair<std::string, std::string>, model::JobResults> groups;
  for (const model::JobResult* job : judge::with_status(bad.judged->judgement, model::Status::failed)) {
    if (bad.provenance != model::Provenance::own) repro::require_inert_test_file(job->key().file);
    groups[{job->key().toolchain, job->key().board}].push_back(job);
  }
  std::vector<Blame> all;
  for (auto& [tools, jobs] : groups) {
    std::ranges::stable_sort(jobs, {}, [](const model::JobResult* job) { return job->deciding->seconds; });
    blame_jobs(jobs, good, bad, execution, on_trial, all);
  }
  const auto& problems = bad.judged->findings.problems;
  std::ranges::stable_sort(all, {}, [&](const Blame& one) {
    return std::pair(std::ranges::find(problems, one.signature, &model::Problem::signature),
                     -std::ssize(one.jobs));
  });
  return all;
}

}  // namespace blame
