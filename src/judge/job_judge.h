#pragma once

#include "judge/matcher.h"
#include "model/judgement.h"

namespace judge {

// Gives a job its status from its attempts, by the table in docs/concepts.md.
class JobJudge {
 public:
  explicit JobJudge(const model::Run& run);

  model::JobResult judge(const model::Job& job, const std::vector<const model::Attempt*>& attempts) const;
  // Whether another attempt could change or explain the result, leaving limits and budgets aside.
  bool is_worth_retrying(const model::JobResult& result) const;
  const Matcher& matcher() const { return matcher_; }

 private:
  using Entries = Matcher::Entries;

  struct JudgedAttempt;
  class Retries;

  JudgedAttempt judge_attempt(const model::Attempt& attempt, const Entries& entries) const;
  void decide(model::JobResult& result, const Entries& entries) const;
  void decide_without_failure(model::JobResult& result, const Entries& entries) const;
  bool is_fixed(const model::Attempt& attempt, const Entries& entries) const;
  bool fails_steadily(const model::JobResult& result) const;
  bool fails_run(const model::JobResult& result) const;
  std::string why_not_run(const model::JobResult& result) const;

  const model::Run& run_;
  Matcher matcher_;
  std::map<model::JobKey, const model::Attempt*> baseline_;
};

// The attempts that bear on a job's status.
std::vector<const model::Attempt*> counting(const std::vector<const model::Attempt*>& attempts);

}  // namespace judge
