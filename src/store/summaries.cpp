#include "store/summaries.h"

#include "store/sql.h"
#include "sys/compress.h"
#include "sys/hash.h"
#include "sys/waiting.h"

namespace store {
namespace {

const std::string& this_program() {
  static const std::string hash = sys::hash_file("/proc/self/exe");
  return hash;
}

}  // namespace

KeptSummary find_summary(const Database& database, const std::string& id) {
  Query row(database, "SELECT seq, program, data FROM runs LEFT JOIN summaries ON run = seq WHERE id = ?",
            id);
  if (!row.next()) return {};
  const bool is_ours = !row.bytes(1).empty() && row.bytes(1) == this_program();
  return {row.integer(0), is_ours ? sys::decompress(row.bytes(2)) : ""};
}

void write_summary(const Database& database, int64_t sequence, const std::string& text) {
  Query(database, "INSERT OR REPLACE INTO summaries SELECT run, ?, ? FROM records WHERE run = ?",
        this_program(), Blob{sys::compress(text)}, sequence)
      .run();
}

void offer_summary(const Database& database, int64_t sequence, const std::string& text) {
  const sys::Hurry hurry(0);
  try {
    write_summary(database, sequence, text);
  } catch (const SQLite::Exception&) {
    // The next reader makes it again.
  }
}

}  // namespace store
