#include "store/triage.h"
#include "store/experiments.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <set>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>

#include "judge/changes.h"
#include "judge/matcher.h"
#include "judge/verdict.h"
#include "model/subject.h"
#include "store/expectation_lists.h"
#include "store/runs.h"
#include "store/sql.h"
#include "store/trails.h"

namespace store {
namespace {

using trends::Cause;
using trends::Trail;

constexpr size_t kJobsNamed = 100;
constexpr size_t kJobsReadOfACause = 12;
// The bounds on what is read to bring stored signatures up to date.
constexpr size_t kRunsReread = 8;
constexpr size_t kJobsRereadOfARun = 250;

// A job's leading failure in one run, as it is judged today.
struct Sample {
  std::string signature;
  model::Failure failure;
  std::vector<model::Expectation> entries;
};

// Reads the last sightings of trails from the records, each at most once.
class Samples {
 public:
  Samples(const Database& database, const Trails& index, std::vector<model::ExpectationList> lists)
      : database_(database), index_(index), lists_(std::move(lists)) {}

  void read(const std::vector<const Trail*>& trails) {
    std::map<size_t, std::set<std::string>> files;
    for (const Trail* trail : trails) {
      if (!samples_.contains({trail->last().run, index_.job_of(*trail)}))
        files[trail->last().run].insert(index_.files.at(trail->file));
    }
    for (const auto& [run, names] : files) read_run(run, names);
  }

  // Null if it was not read, or has no failure.
  const Sample* of(const Trail& trail) const {
    const auto found = samples_.find({trail.last().run, index_.job_of(trail)});
    return found == samples_.end() ? nullptr : &found->second;
  }

 private:
  void read_run(size_t run, const std::set<std::string>& files) {
    const model::JudgedRun part =
        judge::judged(load_part(database_, index_.run_ids[run], files, Entries::applying).value());
    model::Run relisted = part.run;
    relisted.expectations = lists_;
    const judge::Matcher matcher(relisted);
    for (const model::JobResult& job : part.judgement.jobs) {
      const model::JudgedFailure* lead = job.leading_failure();
      if (lead == nullptr) continue;
      Sample& sample = samples_[{run, job.key()}] = {lead->signature, *lead->failure};
      for (const auto* entry : matcher.all_covering(matcher.applying_to(job.key()), *lead->failure))
        sample.entries.push_back(*entry);
      if (sample.entries.empty() && lead->expectation != nullptr)
        sample.entries.push_back(*lead->expectation);
    }
  }

  const Database& database_;
  const Trails& index_;
  std::vector<model::ExpectationList> lists_;
  std::map<std::pair<size_t, model::JobKey>, Sample> samples_;
};

// The trails of the jobs that are in trouble now, as far as the bounds allow. Each signature gets one before
// any gets another.
std::vector<const Trail*> worth_rereading(const Trails& index) {
  std::set<std::pair<int64_t, int64_t>> troubled;
  for (const Trail& trail : index.trails) {
    if (urgency_of(trail, index.past).present) troubled.emplace(trail.file, trail.configuration);
  }
  std::map<std::pair<size_t, std::string_view>, size_t> turns;
  std::map<size_t, std::multimap<size_t, const Trail*>, std::greater<>> by_run;
  for (const Trail& trail : index.trails) {
    if (troubled.contains({trail.file, trail.configuration}))
      by_run[trail.last().run].emplace(turns[{trail.last().run, trail.signature}]++, &trail);
  }
  std::vector<const std::multimap<size_t, const Trail*>*> runs;
  runs.reserve(by_run.size());
  for (const auto& [run, own] : by_run) runs.push_back(&own);
  std::ranges::stable_sort(runs, [](auto* a, auto* b) { return a->size() > b->size(); });
  runs.resize(std::min(runs.size(), kRunsReread));

  std::vector<const Trail*> trails;
  for (const auto* own : runs) {
    size_t room = kJobsRereadOfARun;
    for (auto next = own->begin(); next != own->end() && room > 0; ++next, --room)
      trails.push_back(next->second);
  }
  return trails;
}

// The index has the signatures of whichever release stored a run. Without this, an upgrade of dejaroc would
// look like the end of each cause and the start of another.
void renew_signatures(Trails& index, Samples& samples) {
  const std::vector<const Trail*> reread = worth_rereading(index);
  samples.read(reread);
  // For the trails that were not read. Empty where those that were read disagree.
  std::map<std::string, std::string> renamed;
  for (const Trail* trail : reread) {
    const Sample* sample = samples.of(*trail);
    if (sample == nullptr) continue;
    std::string& name = renamed.try_emplace(trail->signature, sample->signature).first->second;
    if (name != sample->signature) name.clear();
  }
  // One old signature may have stood for several causes.
  constexpr size_t kMostReadAgain = 50;
  std::vector<const Trail*> doubtful;
  for (const Trail& trail : index.trails) {
    const auto name = renamed.find(trail.signature);
    if (name != renamed.end() && name->second != trail.signature && samples.of(trail) == nullptr &&
        doubtful.size() < kMostReadAgain)
      doubtful.push_back(&trail);
  }
  samples.read(doubtful);

  std::vector<Trail> renewed;
  std::map<std::tuple<int64_t, int64_t, std::string>, size_t> places;
  for (Trail& trail : index.trails) {
    if (const Sample* sample = samples.of(trail)) {
      trail.signature = sample->signature;
    } else if (const std::string& name = renamed[trail.signature]; !name.empty()) {
      trail.signature = name;
    }
    const auto [place, is_new] =
        places.try_emplace({trail.file, trail.configuration, trail.signature}, renewed.size());
    if (is_new) {
      renewed.push_back(std::move(trail));
      continue;
    }
    renewed[place->second].last_hidden = std::max(renewed[place->second].last_hidden, trail.last_hidden);
    auto& sightings = renewed[place->second].sightings;
    sightings.insert(sightings.end(), trail.sightings.begin(), trail.sightings.end());
    std::ranges::sort(sightings, {}, &trends::Sighting::run);
  }
  index.trails = std::move(renewed);
}

// Those that share a run with the first job or with the first accepted one, which has an entry.
std::vector<const Trail*> examples_of(const Cause& cause) {
  const auto accepted = std::ranges::find(cause.jobs, model::Status::expected,
                                          [](const Trail* trail) { return trail->last().status; });
  std::vector<const Trail*> trails;
  for (auto next = cause.jobs.begin(); next != cause.jobs.end(); ++next) {
    const bool is_at_hand = (*next)->last().run == cause.jobs[0]->last().run;
    if (next == accepted || (is_at_hand && trails.size() < kJobsReadOfACause)) trails.push_back(*next);
  }
  return trails;
}

class Explainer {
 public:
  Explainer(const Database& database, const Trails& index, const Samples& samples)
      : database_(database), index_(index), samples_(samples) {}

  trends::ExplainedCause explain(const Cause& cause) {
    trends::ExplainedCause explained{cause.jobs[0]->signature, cause.urgency, cause.cost};
    if (const Sample* sample = samples_.of(*cause.jobs[0])) explained.example = sample->failure;
    for (const Trail* trail : cause.jobs) {
      if (explained.affected.size() < kJobsNamed)
        explained.affected.push_back(
            {index_.job_of(*trail), trail->last().status, index_.run_at(trail->last().run)});
      if (const Sample* sample = samples_.of(*trail)) add_notes(explained, *sample);
    }
    for (const Trail* trail : cause.leading) {
      if (index_.past.tracks.size() > 1)
        explained.configurations.insert(index_.past.tracks.at(trail->configuration).configuration);
    }
    size_t last = 0;
    for (const Trail* trail : cause.trails) last = std::max(last, trail->last().run);
    explained.last_seen = index_.run_at(last);

    const trends::Onset onset = onset_of(cause, index_.past);
    explained.since = index_.run_at(onset.first);
    explained.blame = newest_blame(database_, explained.signature, explained.since.started);
    if (!onset.without) return explained;
    auto changed = judge::without_effects(
        differences(under_toolchain(subject_at(*onset.without), index_.job_of(*onset.trail).toolchain),
                    subject_at(onset.first)));
    // A job that an earlier run only did not choose may have been as bad there.
    if (!onset.was_tested_before &&
        std::ranges::count(changed, model::kTestFiles, &model::Difference::what) == 0)
      return explained;
    std::ranges::stable_sort(changed, {}, &model::Difference::scope);
    explained.without = index_.run_at(*onset.without);
    explained.changed = std::move(changed);
    return explained;
  }

 private:
  static void add_notes(trends::ExplainedCause& explained, const Sample& sample) {
    for (const model::Expectation& entry : sample.entries) {
      if (explained.owner.empty()) explained.owner = entry.owner;
      if (explained.bug.empty()) explained.bug = entry.bug;
      if (explained.reason.empty()) explained.reason = entry.reason;
    }
  }

  const model::Subject& subject_at(size_t run) {
    if (!subjects_.contains(run))
      subjects_[run] = subject_of(load_setup(database_, index_.run_ids[run]).value());
    return subjects_[run];
  }

  const Database& database_;
  const Trails& index_;
  const Samples& samples_;
  std::map<size_t, model::Subject> subjects_;
};

}  // namespace

trends::Triage triage(const Database& database, TriageQuery query) {
  const Snapshot snapshot(database);
  Trails index = read_trails(database, query);
  for (const auto& name : list_names(database)) query.lists.push_back(newest_list(database, name).value());
  Samples samples(database, index, std::move(query.lists));
  renew_signatures(index, samples);

  trends::Triage found{.runs = index.run_ids.size(), .incomplete_runs = index.incomplete_runs};
  const std::vector<Cause> causes = rank_causes(index.trails, index.past);
  for (const Cause& cause : causes) {
    if (cause.urgency.present) {
      ++found.present[cause.urgency.state];
    } else {
      ++found.gone;
    }
  }
  auto shown = std::span(causes).first(causes.size() - (query.only_present ? found.gone : 0));
  shown = shown.subspan(std::min(query.offset, shown.size()));
  shown = shown.first(std::min(query.limit, shown.size()));

  std::vector<const Trail*> examples;
  for (const Cause& cause : shown) std::ranges::copy(examples_of(cause), std::back_inserter(examples));
  samples.read(examples);
  Explainer explainer(database, index, samples);
  for (const Cause& cause : shown) found.causes.push_back(explainer.explain(cause));
  return found;
}

}  // namespace store
