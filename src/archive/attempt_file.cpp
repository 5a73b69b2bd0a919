#include "archive/attempt_file.h"

#include <utility>

#include "archive/import_results.h"
#include "store/runs.h"

namespace archive {

AttemptFile read_attempt_file(const model::JudgedRun& judged, const model::Attempt& attempt,
                              const std::string& name, const fs::path& database) {
  const std::string relative = directory_of(attempt) / name;
  if (std::string text = store::logs_in(judged.directory)(relative); !text.empty())
    return {std::move(text), judged.directory / relative};
  if (is_plain_sum(judged.run)) return {read_sum_file(label_of(judged.run, "sum")).logs[relative]};
  if (!fs::exists(database)) return {};
  return {store::stored_logs(store::Database::for_reading(database), judged.run.id)(relative)};
}

}  // namespace archive
