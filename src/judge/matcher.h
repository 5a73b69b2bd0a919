#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/run.h"
#include "sys/text.h"

namespace judge {

// Throws if an entry has a malformed regular expression, version range or date.
void validate(const model::ExpectationList& list, std::string_view source);

bool is_glob(std::string_view file);
inline bool is_for_whole_file(const model::Expectation& entry) {
  return entry.checks.empty() && entry.pattern.empty();
}

// What must be equal for one of an entry's `checks` to name a check. GCC's manifests respace a name that
// begins with a source file, and drop the suite's directory from it.
std::string check_key(std::string_view name);
// The names by which an entry may know a check. A line of a .sum has only the first line of a name with line
// breaks, or else spells them.
sys::Strings spellings_of(std::string_view check);

// Answers which of a run's expectations bear on a job or a failure, in a time that does not grow with the
// number of other entries. Those for one file come before globs, and otherwise lists keep their order. It may
// be shared between threads.
class Matcher {
 public:
  using List = std::vector<const model::Expectation*>;

  // The entries with one `file` whose conditions hold for one toolchain and board. Many jobs may share it.
  struct Group {
    List entries;
    // The first that says `skip`.
    const model::Expectation* skip = nullptr;
    // Whether an entry for the whole file says `fail`, and whether one says `unsupported`.
    bool all_fails = false;
    bool all_may_skip = false;
  };
  using Entries = std::vector<const Group*>;

  explicit Matcher(const model::Run& run);
  Matcher(const Matcher&) = delete;
  Matcher& operator=(const Matcher&) = delete;
  ~Matcher();

  // The entries whose `file` and `when` fit the job.
  Entries applying_to(const model::JobKey& job) const;
  // Those of them whose `checks` or `pattern` name the check.
  List naming(const Entries& entries, std::string_view check) const;
  // Whether one of them says that the check may be skipped.
  bool allows_skip(const Entries& entries, std::string_view check) const;
  // Those of them that make the failure an expected one, up to `most`.
  List all_covering(const Entries& entries, const model::Failure& failure, size_t most = SIZE_MAX) const;
  // The first of those; null if there is none.
  const model::Expectation* covering(const Entries& entries, const model::Failure& failure) const;

 private:
  class Index;

  std::unique_ptr<Index> index_;
};

}  // namespace judge
