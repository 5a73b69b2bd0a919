#pragma once

#include <functional>
#include <set>
#include <string_view>
#include <vector>

#include "judge/job_judge.h"

namespace judge {

// Makes the entries that `xfail accept` writes, and those of a page's command.
class EntryMaker {
 public:
  using Wanted = std::function<bool(const model::JudgedFailure&)>;

  explicit EntryMaker(const model::Run& run);

  // The narrowest entries that make the wanted failures expected ones, in each attempt of the job and in a
  // later run that fails alike. What follows from a failure goes with it. They have no reason.
  std::vector<model::Expectation> entries_for(const model::JobResult& job, const Wanted& wanted) const;

 private:
  model::When circumstances_of(const model::Job& job) const;

  const model::Run& run_;
  JobJudge judge_;
  // The files that also run on a board other than the usual one.
  std::set<std::string_view> on_other_boards_;
};

}  // namespace judge
