#pragma once

#include <set>

#include "model/run.h"

namespace xfail {

struct UnusedEntry {
  model::Expectation entry;
  // The checks that never failed, if others of the entry did; else empty.
  sys::Strings checks;
};

// Finds the entries of a list that matched nothing in the last runs where they applied. A run counts for an
// entry only if a job that the entry is about ran to its end and tested something.
class UsageSurvey {
 public:
  UsageSurvey(model::ExpectationList list, int runs);

  // Whether the run could count for an entry that needs more runs. Its attempts are not looked at.
  bool wants(model::Run header) const;
  // Runs must come newest first.
  void see(model::Run run);
  // How many entries have neither matched in full nor applied often enough.
  size_t undecided() const;
  std::vector<UnusedEntry> unused() const;

 private:
  struct Use {
    int runs = 0;
    bool matched = false;
    std::set<std::string> failed_checks;
  };
  sys::Strings unused_checks(size_t index) const;
  bool is_open(size_t index) const;

  model::ExpectationList list_;
  int runs_;
  std::vector<Use> uses_;
};

}  // namespace xfail
