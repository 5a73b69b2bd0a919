#pragma once

#include <map>
#include <optional>

#include "dejagnu/sourcing.h"
#include "sys/error.h"

namespace subject {

// The files of a suite, relative to it, and what each Tcl file among them pulls in.
class SuiteFiles {
 public:
  explicit SuiteFiles(fs::path suite);

  const sys::Strings& tests() const { return tests_; }
  // What any test may use: the library, the boards and the programs' sources.
  const sys::Strings& support() const { return support_; }
  // Those at the top, where people who work in the suite also leave their own.
  const sys::Strings& loose() const { return loose_; }

  // The file and all that it may source; nothing if that cannot be known.
  std::optional<sys::Strings> closure_of(const std::string& file);

 private:
  fs::path suite_;
  sys::Strings tests_;
  sys::Strings support_;
  sys::Strings loose_;
  std::multimap<std::string, std::string> by_last_component_;
  std::map<std::string, dejagnu::Sourcing> scans_;
};

}  // namespace subject
