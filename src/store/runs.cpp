#include "store/runs.h"

#include <algorithm>
#include <iterator>
#include <set>

#include "codec/json.h"
#include "dejagnu/long_logs.h"
#include "judge/cut_off.h"
#include "judge/matcher.h"
#include "store/expectation_uses.h"
#include "store/experiments.h"
#include "store/record.h"
#include "store/retention.h"
#include "store/run_index.h"
#include "store/sql.h"
#include "store/summaries.h"
#include "store/transcripts.h"
#include "sys/compress.h"

namespace store {
namespace {

std::optional<int64_t> sequence_of(const Database& database, const std::string& id) {
  return Query(database, "SELECT seq FROM runs WHERE id = ?", id).single();
}

}  // namespace

void note_location(const Database& database, const model::Run& run, const fs::path& directory) {
  Query(database,
        "INSERT INTO locations (id, origin, directory) VALUES (?1, ?2, ?3) "
        "ON CONFLICT (id) DO UPDATE SET directory = ?3 WHERE ?3 != ''",
        run.id, name_of(run.origin),
        directory.empty() ? "" : fs::weakly_canonical(fs::absolute(directory)).native())
      .run();
}

sys::Strings log_names(const model::Run& run) {
  std::set<std::string> names;
  for (const auto& attempt : run.attempts) {
    if (attempt.failures.empty()) continue;
    if (attempt.standing == model::Standing::interrupted && !judge::was_cut_off(attempt)) continue;
    names.insert(log_of(attempt));
    for (const auto& name : attempt.evidence) {
      const bool is_text = name == "hang.txt" || name.starts_with("sanitizer.");
      if (is_text) names.insert(directory_of(attempt) / model::path_component(name));
    }
  }
  return {names.begin(), names.end()};
}

sys::Strings kept_names(const model::Run& run) {
  sys::Strings names = log_names(run);
  std::ranges::move(transcript_names(run), std::back_inserter(names));
  return names;
}

LogSource logs_in(const fs::path& directory) {
  return [root = directory.empty() ? directory
                                   : fs::weakly_canonical(fs::absolute(directory))](const std::string& name) {
    std::error_code error;
    const bool inside =
        !root.empty() && fs::canonical(root / name, error).native().starts_with((root / "").native());
    return inside ? dejagnu::read_log(root / name) : std::string();
  };
}

LogSource stored_logs(const Database& database, const std::string& run_id) {
  return [&database, run_id](const std::string& name) {
    if (const auto hash = model::transcript_named_by(name)) return load_transcript(database, *hash);
    Query log(database, "SELECT data FROM logs JOIN runs ON run = seq WHERE id = ? AND name = ?", run_id,
              name);
    return log.next() ? sys::decompress(log.bytes(0)) : std::string();
  };
}

void save_run(const Database& database, const model::JudgedRun& judged, const LogSource& logs,
              const std::string& summary) {
  const model::Run& run = judged.run;
  // Done before the write lock is taken, since others wait for that.
  const std::string header = packed_header(run);
  std::map<std::string, std::string> packed_logs;
  for (const auto& name : log_names(run)) {
    if (const std::string text = logs(name); !text.empty()) packed_logs[name] = sys::compress(text);
  }

  Transaction transaction(database);
  if (const auto earlier = sequence_of(database, run.id)) erase_run(database, *earlier);
  note_location(database, run, judged.directory);
  Query(database, "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", run.id, name_of(run.origin),
        run.started, seconds_of(run), name_of(judged.judgement.verdict), run.environment.host,
        label_of(run, "branch"), label_of(run, "commit"), label_of(run, "pull_request"))
      .run();
  const int64_t sequence = database.sql().getLastInsertRowid();

  const CheckListIds ids = write_record(database, sequence, run, header);
  if (!summary.empty()) write_summary(database, sequence, summary);
  Query insert_log(database, "INSERT INTO logs VALUES (?, ?, ?)");
  for (const auto& [name, data] : packed_logs) insert_log.with(sequence, name, Blob{data}).run();
  intern_transcripts(database, run, logs);
  index_run(database, sequence, judged, ids);
  index_expectations(database, judged);
  index_blame(database, sequence, run);
  transaction.commit();
  keep_spare_room(database.path());
}

void erase_run(const Database& database, int64_t run) {
  for (const char* table :
       {"records", "logs", "run_configurations", "results", "trials", "blamed", "stressed"}) {
    Query(database, fmt::format("DELETE FROM {} WHERE run = ?", table).c_str(), run).run();
  }
  Query(database, "DELETE FROM runs WHERE seq = ?", run).run();
}

bool has_run(const Database& database, const std::string& id) {
  return sequence_of(database, id).has_value();
}

std::optional<model::Run> load_run(const Database& database, const std::string& id) {
  return read_record(database, id, [](Role /*role*/, std::string_view /*file*/) { return true; });
}

std::optional<model::Run> load_part(const Database& database, const std::string& id,
                                    const std::set<std::string>& files, Entries entries) {
  std::set<std::string, std::less<>> quoted;
  for (const auto& file : files) quoted.insert(codec::dump(file));
  auto run = read_record(database, id, [&](Role role, std::string_view file) {
    return quoted.contains(file) ||
           (role == Role::entry && (entries == Entries::all || file.empty() || judge::is_glob(file)));
  });
  if (run) std::erase_if(run->plan, [&](const model::Job& job) { return !files.contains(job.key.file); });
  return run;
}

std::optional<model::Run> load_setup(const Database& database, const std::string& id) {
  return read_record(database, id, nullptr);
}

std::vector<model::ExpectationList> load_lists(const Database& database, const std::string& id) {
  auto run =
      read_record(database, id, [](Role role, std::string_view /*file*/) { return role == Role::entry; });
  return std::move(run).value_or(model::Run()).expectations;
}

}  // namespace store
