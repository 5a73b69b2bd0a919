#pragma once

#include "model/check.h"
#include "store/sql.h"

namespace store {

// Stores each list of checks once, by its content. A list is the zstd of, for each check, one byte with the
// outcome's position in model::Outcome, the name's length as four bytes, low first, and the name.
// Id 0 is the empty list.
class CheckLists {
 public:
  explicit CheckLists(const Database& database);

  int64_t intern(const std::vector<model::Check>& checks);
  std::vector<model::Check> load(int64_t id);

 private:
  const Database& database_;
  Query find_;
  Query insert_;
  Query select_;
};

}  // namespace store
