#pragma once

#include "model/run.h"
#include "runner/digest.h"

namespace runner {

// For each CPU job, a hash of all that its result can depend on; docs/guides/reuse.md lists what that is.
// Files count by content and not by place, so a tree that CI unpacks anew still matches. When in doubt, a job
// has no key.
class InputKeys {
 public:
  // The tools that it asks keep their temporary files in `scratch`.
  InputKeys(const model::Settings& settings, const std::vector<model::Job>& plan, const fs::path& scratch);

  std::optional<std::string> key_of(const model::JobKey& job) const;
  // Why no job has a key; empty if that is not so.
  const std::string& doubt() const { return doubt_; }
  // False if an input was touched after this Unix time, so that attempts may have seen something else.
  bool held_since(double time) const { return files_.untouched_since(time); }

 private:
  void compute(const model::Settings& settings, const std::vector<model::Job>& plan, const fs::path& scratch);

  FileHashes files_;
  std::map<model::JobKey, std::string> keys_;
  std::string doubt_;
};

}  // namespace runner
