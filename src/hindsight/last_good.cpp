#include "hindsight/last_good.h"

#include <algorithm>
#include <utility>

#include "judge/changes.h"
#include "judge/transcripts.h"
#include "store/transcripts.h"
#include "sys/hash.h"

namespace hindsight {

LastGood::LastGood(const model::Run& run, store::LogSource own, Sources sources)
    : run_(run), own_(std::move(own)), sources_(std::move(sources)), compared_(store::compared_run(run)) {}

void LastGood::add_to(model::Attempt& attempt) {
  const bool has_it = attempt.parting || std::ranges::any_of(attempt.failures, [](auto& one) {
                        return one.last_good.has_value();
                      });
  if (has_it || attempt.failures.empty() || attempt.transcript.empty() ||
      attempt.standing != model::Standing::counts)
    return;
  const std::lock_guard lock(mutex_);
  if (went_well(attempt)) return;
  auto good = in_database(attempt.job, store::Likeness::same_configuration);
  if (auto other = in_baseline(attempt.job); other && (!good || other->started > good->started))
    good = std::move(other);
  if (!good) good = in_database(attempt.job, store::Likeness::any_other);
  if (!good) return;
  ask(own_, kLockPatience, [&] {
    const std::string own = own_(model::transcript_name(attempt.transcript));
    if (!own.empty() && own.size() <= model::kLongestTranscript)
      judge::add_last_good(attempt, model::transcript_in(own), model::transcript_in(good->transcript),
                           good->run);
  });
}

bool LastGood::went_well(const model::Attempt& attempt) {
  if (!matcher_) matcher_.emplace(run_);
  const auto entries = matcher_->applying_to(attempt.job);
  return std::ranges::all_of(
      attempt.failures, [&](const auto& failure) { return matcher_->covering(entries, failure) != nullptr; });
}

std::optional<LastGood::Good> LastGood::in_database(const model::JobKey& job, store::Likeness likeness) {
  std::optional<Good> good;
  ask(sources_.database, kLockPatience, [&] {
    const auto database = sources_.database();
    const auto result =
        database ? store::last_good_result(*database, compared_, job, likeness) : std::nullopt;
    if (!result) return;
    const model::Run setup = store::load_setup(*database, result->run).value();
    good = {judge::as_good_run(setup), setup.started, store::load_transcript(*database, result->transcript)};
  });
  return good;
}

std::optional<LastGood::Good> LastGood::in_baseline(const model::JobKey& job) {
  const auto attempt = std::ranges::find(run_.baseline, job, &model::Attempt::job);
  std::optional<Good> good;
  if (attempt == run_.baseline.end() || attempt->transcript.empty() || !tested_something(*attempt) ||
      !went_well(*attempt))
    return good;
  ask(sources_.baseline, kPatience, [&] {
    const std::string& id = attempt->reused_from.empty() ? run_.baseline_id : attempt->reused_from;
    if (!baselines_.contains(id)) {
      EarlierRun whole = sources_.baseline(id);
      baselines_[id] = {{.id = id, .started = whole.run.started, .environment = whole.run.environment},
                        std::move(whole.files)};
    }
    const EarlierRun& earlier = baselines_.at(id);
    std::string text = earlier.files(model::transcript_name(attempt->transcript));
    if (sys::hash(text) == attempt->transcript)
      good = {judge::as_good_run(earlier.run), earlier.run.started, std::move(text)};
  });
  return good;
}

void add_last_good(model::Run& run, const store::LogSource& own, const Sources& sources) {
  LastGood last_good(run, own, sources);
  for (auto& attempt : run.attempts) last_good.add_to(attempt);
}

model::Attempt without_last_good(model::Attempt attempt) {
  attempt.parting.reset();
  for (auto& failure : attempt.failures) failure.last_good.reset();
  return attempt;
}

}  // namespace hindsight
