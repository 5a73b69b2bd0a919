#pragma once

#include "model/expectation.h"
#include "store/database.h"

namespace store {

struct Authorship {
  double time = 0;
  std::string author;
  std::string reason;
};

// Makes this version the newest of its list, and logs that. Does nothing if it already is.
void save_list(const Database& database, const model::ExpectationList& list, const Authorship& authorship);
std::optional<model::ExpectationList> newest_list(const Database& database, const std::string& name);

}  // namespace store
