#pragma once

#include "model/judgement.h"
#include "store/database.h"

namespace server {

// The document is no run.
class BadDocument : public sys::Error {
 public:
  using Error::Error;
};

// The database has another run under that id.
class Conflict : public sys::Error {
 public:
  using Error::Error;
};

enum class UploadOutcome { stored, extended, unchanged };
constexpr auto names_of(UploadOutcome /*tag*/) { return std::array{"stored", "extended", "unchanged"}; }

struct Accepted {
  UploadOutcome outcome = UploadOutcome::stored;
  // Of the run as the database now has it.
  model::Verdict verdict = model::Verdict::pass;
};

// Judges an uploaded document, adds what this database's earlier runs say about it, and stores it durably. A
// stored run is replaced only by itself with more in it, as after --resume. No list of expectations changes.
// Call it from one thread at a time.
Accepted accept_run(const store::Database& database, const std::string& id, std::string_view document);

}  // namespace server
