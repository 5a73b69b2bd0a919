#include "store/unfinished_runs.h"

#include "store/sql.h"

namespace store {

std::vector<Location> unfinished_runs(const Database& database) {
  std::vector<Location> runs;
  Query row(database,
            "SELECT id, directory FROM locations WHERE id NOT IN (SELECT id FROM runs) ORDER BY seq DESC");
  while (row.next()) runs.push_back({row.bytes(0), row.bytes(1)});
  return runs;
}

}  // namespace store
