#pragma once

#include "model/run.h"
#include "store/database.h"

// Finds stored names. A text matches any part of a name, in any letter case.
namespace store {

sys::Strings search_files(const Database& database, const std::string& text);

struct SignatureHit {
  std::string signature;
  std::string file;
  // The last run that had it there; empty if that is gone.
  std::string run;
  double started = 0;
};
// The most recent first.
std::vector<SignatureHit> search_signatures(const Database& database, const std::string& text);

struct CheckHit {
  std::string file;
  std::string check;

  auto operator<=>(const CheckHit&) const = default;
};
// Among the checks of the newest runs, and of the newest run of each configuration.
std::vector<CheckHit> search_checks(const Database& database, const std::string& text);

// How one check of a file ended in each stored run that has it, by run id and job. Of several with that name,
// a failing one counts.
using CheckOutcomes = std::map<std::pair<std::string, model::JobKey>, model::Outcome>;
CheckOutcomes check_outcomes(const Database& database, const std::string& file, const std::string& check);

}  // namespace store
