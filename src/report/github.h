#pragma once

#include <cstdio>
#include <optional>
#include <string>

#include "model/judgement.h"
#include "report/output.h"

namespace report {

// A run's part in a step of GitHub Actions. All of its output is fenced, since that holds test names and
// logs.
class GithubStep {
 public:
  explicit GithubStep(std::FILE* stream) : stream_(stream), fence_(std::in_place, stream) {}

  // Ends the fence, prints the annotations and adds to the step summary. Does nothing outside GitHub Actions.
  void publish(const model::JudgedRun& judged);

 private:
  std::FILE* stream_;
  std::optional<CommandFence> fence_;
};

std::string annotations(const model::JudgedRun& judged);

}  // namespace report
