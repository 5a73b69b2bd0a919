#include "store/seal.h"

#include <sys/stat.h>

#include "codec/run_text.h"
#include "store/runs.h"
#include "store/sql.h"
#include "sys/hash.h"

namespace store {
namespace {

// The inode keeps a downloaded database from vouching for the runs that came with it.
std::string seal_of(const model::Run& run, const fs::path& directory) {
  struct stat info {};
  if (stat(directory.c_str(), &info) != 0) return {};
  const model::Run trusted{.id = run.id,
                           .environment = {.variables = run.environment.variables},
                           .settings = run.settings,
                           .plan = run.plan};
  return sys::hash(
      fmt::format("{} {} {}", fs::canonical(directory), info.st_ino, codec::encode_header(trusted)));
}

}  // namespace

void seal_run(const Database& database, const model::Run& run, const fs::path& directory) {
  Transaction transaction(database);
  note_location(database, run, directory);
  Query(database, "UPDATE locations SET seal = ? WHERE id = ?", seal_of(run, directory), run.id).run();
  transaction.commit();
}

bool is_sealed(const Database& database, const model::Run& run, const fs::path& directory) {
  const std::string seal = seal_of(run, directory);
  return !seal.empty() && Query(database, "SELECT 1 FROM locations WHERE id = ? AND seal = ?", run.id, seal)
                              .single()
                              .has_value();
}

}  // namespace store
