#include "live/background_survey.h"

namespace live {

BackgroundSurvey::BackgroundSurvey(model::Run& run, const fs::path& scratch, store::Recorder& recorder,
                                   std::optional<subject::Survey> made)
    : run_(run),
      recorder_(recorder),
      recorded_(is_surveyed(run)),
      survey_(std::async(recorded_ ? std::launch::deferred : std::launch::async,
                         [settings = run.settings, plan = run.plan, scratch, made = std::move(made)] {
                           return made ? *made : subject::Survey(settings, plan, scratch);
                         })) {}

void BackgroundSurvey::record(const model::Event& event) {
  if (std::holds_alternative<model::AttemptFinished>(event)) finish();
  recorder_.record(event);
}

void BackgroundSurvey::finish() {
  if (std::exchange(recorded_, true)) return;
  const model::Facts& facts = survey_.get().facts();
  // A shard of an earlier release has one fact already.
  run_.survey.insert(run_.survey.end(), facts.begin(), facts.end());
  recorder_.record(model::Surveyed{&run_.survey});
}

const subject::Survey& BackgroundSurvey::get() {
  finish();
  return survey_.get();
}

}  // namespace live
