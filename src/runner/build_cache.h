#pragma once

#include <atomic>

#include "model/settings.h"

namespace runner {

struct CacheOptions {
  // Empty for the user's own.
  fs::path directory;
  int megabytes = 5000;
  bool off = false;
  // Builds what the cache has anyway, and compares.
  bool verify = false;
};

// A run's use of the build cache. The work is done in each attempt, by dejaroc-build (src/cache/).
class BuildCache {
 public:
  // Throws if a directory was named and cannot be made.
  BuildCache(const CacheOptions& options, const model::Settings& settings);
  BuildCache(const BuildCache&) = delete;
  BuildCache& operator=(const BuildCache&) = delete;
  // Brings the cache within its limit.
  ~BuildCache();

  bool is_on() const { return !directory_.empty(); }
  // The words to put before a compiler in this attempt's directory; none if the cache is off.
  sys::Strings words_for(const fs::path& scratch) const;
  // Adds to the attempt what became of its builds. Any thread may call it.
  void account_for(const fs::path& scratch, model::Attempt& attempt);
  // Why it is off, if the user did not ask for that.
  const std::string& complaint() const { return complaint_; }

 private:
  fs::path directory_;
  uintmax_t limit_;
  bool verify_;
  std::string complaint_;
  std::atomic<uintmax_t> added_since_trim_ = 0;
};

}  // namespace runner
