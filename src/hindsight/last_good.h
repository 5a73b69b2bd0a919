#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "hindsight/sources.h"
#include "judge/matcher.h"
#include "store/earlier_runs.h"

namespace hindsight {

// Sets an attempt beside the last one of its job that went well: in the database or in the baseline,
// whichever is newer, and failing those under other flags.
class LastGood {
 public:
  // The run must outlive it, and only its attempts and events may change. `own` gives its transcripts.
  LastGood(const model::Run& run, store::LogSource own, Sources sources);

  // Fills Attempt::parting and Failure::last_good, if the attempt has an unexpected failure and lacks them.
  // Several threads may call it.
  void add_to(model::Attempt& attempt);

 private:
  struct Good {
    model::GoodRun run;
    double started = 0;
    std::string transcript;
  };

  bool went_well(const model::Attempt& attempt);
  std::optional<Good> in_database(const model::JobKey& job, store::Likeness likeness);
  std::optional<Good> in_baseline(const model::JobKey& job);

  const model::Run& run_;
  store::LogSource own_;
  Sources sources_;
  store::ComparedRun compared_;
  std::mutex mutex_;
  // A green run never needs it.
  std::optional<judge::Matcher> matcher_;
  // By id, without their attempts.
  std::map<std::string, EarlierRun> baselines_;
};

// For a run whose attempts are all there.
void add_last_good(model::Run& run, const store::LogSource& own, const Sources& sources);

// The attempt as its runner alone would have recorded it.
model::Attempt without_last_good(model::Attempt attempt);

}  // namespace hindsight
