#pragma once

#include <cstdio>

#include "model/judgement.h"

namespace report {

// Does nothing outside GitHub Actions. There, while it lives, the runner obeys no workflow command in our
// output, since that holds test names and logs.
class GithubStep {
 public:
  explicit GithubStep(std::FILE* stream);
  GithubStep(const GithubStep&) = delete;
  GithubStep& operator=(const GithubStep&) = delete;
  ~GithubStep() { resume_commands(); }

  // Prints the annotations and adds to the step summary. Print nothing from a test after this.
  void publish(const model::JudgedRun& judged);

 private:
  void resume_commands();

  std::FILE* stream_;
  std::string token_;
};

std::string annotations(const model::JudgedRun& judged);

}  // namespace report
