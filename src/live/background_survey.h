#pragma once

#include <future>

#include "store/run_directory.h"
#include "subject/survey.h"

namespace live {

// Surveys a run while its first jobs are under way, and keeps its record. The first result waits for the
// survey, so a killed run holds each result that it has shown, and what was tested.
class BackgroundSurvey {
 public:
  // A run that has its facts already is only recorded. `made` is the survey that this process made of it.
  BackgroundSurvey(model::Run& run, const fs::path& scratch, store::Recorder& recorder,
                   std::optional<subject::Survey> made);

  void record(const model::Event& event);
  // Waits until the survey is in the run and in its record.
  void finish();
  // Waits too.
  const subject::Survey& get();

 private:
  model::Run& run_;
  store::Recorder& recorder_;
  bool recorded_;
  std::shared_future<subject::Survey> survey_;
};

}  // namespace live
