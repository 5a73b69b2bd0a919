#pragma once

#include <functional>
#include <set>

#include "model/judgement.h"
#include "store/database.h"

namespace store {

// Makes the run findable, and the latest, from its start.
void note_location(const Database& database, const model::Run& run, const fs::path& directory);

// The logs and evidence that the database keeps of a run, by their path in the run directory.
sys::Strings log_names(const model::Run& run);
// Those, and then its transcripts.
sys::Strings kept_names(const model::Run& run);
// Gives one of those files, or nothing but an empty string.
using LogSource = std::function<std::string(const std::string& name)>;
// Each is cut to dejagnu::kLongestLog. Links are not followed out of the directory: it may have been
// downloaded.
LogSource logs_in(const fs::path& directory);
LogSource stored_logs(const Database& database, const std::string& run_id);

// Stores the run in one transaction, in place of an earlier copy such as the first part of a resumed run.
// A summary, unless it is empty, is kept for store/summaries.h.
void save_run(const Database& database, const model::JudgedRun& judged, const LogSource& logs,
              const std::string& summary = {});
// For this folder, inside a transaction. What the run shares with others stays.
void erase_run(const Database& database, int64_t run);
bool has_run(const Database& database, const std::string& id);
std::optional<model::Run> load_run(const Database& database, const std::string& id);
// Those that can apply to the files decide their statuses. Saying which entry nearly matches takes all.
enum class Entries { applying, all };
// The run as if it had planned only these files. Their jobs are judged as in the whole run; its verdict is
// not.
std::optional<model::Run> load_part(const Database& database, const std::string& id,
                                    const std::set<std::string>& files, Entries entries);
// What the run tested, and where. Its plan, its attempts and the entries of its lists may be missing.
std::optional<model::Run> load_setup(const Database& database, const std::string& id);
// The lists that judged it; none if it is not stored.
std::vector<model::ExpectationList> load_lists(const Database& database, const std::string& id);

}  // namespace store
