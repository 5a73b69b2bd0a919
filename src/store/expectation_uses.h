#pragma once

#include "model/judgement.h"
#include "store/database.h"

// What stored runs say about expectations. An upload changes no list, so a server knows its team's lists
// only as those that runs were judged by.
namespace store {

// Call it inside the transaction that stores the run.
void index_expectations(const Database& database, const model::JudgedRun& judged);

struct FailureKey {
  // Empty if the run has been collected since.
  std::string run;
  double started = 0;
};

// The newest run in which each entry matched, by codec::id_of.
std::map<std::string, FailureKey> last_matches(const Database& database);
// The newest run that was judged by a list of each name, pull requests and repros aside.
std::map<std::string, FailureKey> last_carriers(const Database& database);

}  // namespace store
