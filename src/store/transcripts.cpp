#include "store/transcripts.h"

#include <set>

#include "judge/changes.h"
#include "store/earlier_runs.h"
#include "store/sql.h"
#include "sys/compress.h"
#include "sys/hash.h"

namespace store {
namespace {

std::set<std::string> hashes_in(const model::Run& run) {
  std::set<std::string> hashes;
  for (const auto& attempt : run.attempts) hashes.insert(attempt.transcript);
  hashes.erase("");
  return hashes;
}

std::optional<GoodResult> good_result_for(const Database& database, const model::Run& run,
                                          const model::Attempt& attempt) {
  if (attempt.parting) {
    Query named(
        database,
        "SELECT hash FROM runs JOIN results ON run = seq JOIN transcripts ON transcript = transcripts.id "
        "JOIN configurations ON configuration = configurations.id WHERE runs.id = ? AND "
        "file = (SELECT id FROM files WHERE name = ?) AND toolchain = ? AND board = ?",
        attempt.parting->run.id, attempt.job.file, attempt.job.toolchain, attempt.job.board);
    if (named.next()) return GoodResult{attempt.parting->run.id, named.bytes(0)};
  }
  const ComparedRun compared = compared_run(run);
  const auto same = last_good_result(database, compared, attempt.job, Likeness::same_configuration);
  return same ? same : last_good_result(database, compared, attempt.job, Likeness::any_other);
}

}  // namespace

sys::Strings transcript_names(const model::Run& run) {
  sys::Strings names;
  for (const auto& hash : hashes_in(run)) names.push_back(model::transcript_name(hash));
  return names;
}

std::string load_transcript(const Database& database, const std::string& hash) {
  Query stored(database, "SELECT data FROM transcripts WHERE hash = ?", hash);
  return stored.next() ? sys::decompress(stored.bytes(0)) : std::string();
}

void intern_transcripts(const Database& database, const model::Run& run, const LogSource& files) {
  Query find(database, "SELECT id FROM transcripts WHERE hash = ?");
  Query insert(database, "INSERT INTO transcripts (hash, data) VALUES (?, ?)");
  for (const auto& hash : hashes_in(run)) {
    if (find.with(hash).single()) continue;
    const std::string text = files(model::transcript_name(hash));
    if (text.size() <= model::kLongestTranscript && sys::hash(text) == hash)
      insert.with(hash, Blob{sys::compress(text)}).run();
  }
}

std::optional<model::GoodTranscript> load_good_transcript(const Database& database, const model::Run& run,
                                                          const model::Attempt& attempt) {
  const Snapshot snapshot(database);
  const auto good = good_result_for(database, run, attempt);
  if (!good) return std::nullopt;
  return model::GoodTranscript{judge::as_good_run(load_setup(database, good->run).value()),
                               model::transcript_in(load_transcript(database, good->transcript))};
}

}  // namespace store
