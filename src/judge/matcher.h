#pragma once

#include <memory>

#include "model/run.h"

namespace judge {

// Throws if an entry has a malformed regular expression, version range or date.
void validate(const model::ExpectationList& list, std::string_view source);

// Answers which of a run's expectations bear on a job or a failure. It may be shared between threads.
class Matcher {
 public:
  using Entries = std::vector<const model::Expectation*>;

  explicit Matcher(const model::Run& run);
  Matcher(const Matcher&) = delete;
  Matcher& operator=(const Matcher&) = delete;
  ~Matcher();

  // The entries whose `file` and `when` fit the job.
  Entries applying_to(const model::JobKey& job) const;
  // Whether the entry is about this check, or about the whole file.
  bool names(const model::Expectation& entry, std::string_view check) const;
  // Whether one of the entries says that the check may be skipped.
  bool allows_skip(const Entries& entries, std::string_view check) const;
  // The first of the entries that makes the failure an expected one.
  const model::Expectation* covering(const Entries& entries, const model::Failure& failure) const;

 private:
  struct Index;
  const model::Run& run_;
  std::unique_ptr<Index> index_;
};

bool is_glob(std::string_view file);

}  // namespace judge
