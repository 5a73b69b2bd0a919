#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/run.h"
#include "xfail/list_edits.h"

namespace xfail {

// What needs more runs before it can be called unused.
struct Waiting {
  EntryPart part;
  // In so many of the last runs where it applied, it matched nothing. 0 if it has applied in none.
  int quiet_runs = 0;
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
  // Whole entries, or the checks that never failed if others of the entry did.
  std::vector<EntryPart> unused() const;
  // Those that are nearest to being unused come first.
  std::vector<Waiting> waiting() const;

 private:
  struct Use {
    int runs = 0;
    // How many runs have counted since the entry last matched, and since each check did, by judge::check_key.
    std::optional<int> quiet_runs;
    std::map<std::string, int> quiet_checks;
  };

  void note_match(size_t index, const std::optional<std::string>& check);
  sys::Strings unused_checks(size_t index) const;
  bool is_open(size_t index) const;

  model::ExpectationList list_;
  int runs_;
  std::vector<Use> uses_;
};

}  // namespace xfail
