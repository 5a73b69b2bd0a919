#pragma once

#include <optional>

#include "model/run.h"
#include "store/earlier_results.h"
#include "store/runs.h"

// The client's side of `dejaroc serve`. A redirect is never followed, so a token goes to one host only.
namespace archive {

// From the file if one is named, else from DEJAROC_TOKEN; empty if there is none.
std::string find_token(const fs::path& file);

struct Destination {
  // The server's own URL. Empty means that nothing is uploaded.
  std::string url;
  fs::path token_file;
  // After a fault of the network or the server; the pauses are 1, 2, 4 ... seconds.
  int retries = 3;
};

struct Receipt {
  // The run's page.
  std::string url;
  // "stored", "extended" or "unchanged".
  std::string outcome;
  // As the server judged it.
  std::string verdict;
  size_t logs_left_out = 0;
};

Receipt upload_run(const model::Run& run, const store::LogSource& logs, const Destination& destination);
// "Uploaded: URL", and what else the user should know.
std::string receipt_text(const Receipt& receipt);

// From the URL of one of a run's pages. A URL may have been pasted from anywhere, so the token goes with the
// request only if DEJAROC_SERVER or DEJAROC_UPLOAD names that server. `compared` serves the names that are
// relative to a run.
model::Run download_run(const std::string& url, const store::ComparedRun& compared);
// The URL of another run on the same server.
std::string url_beside(const std::string& url, const std::string& id);
// A log or a transcript of that run; empty if the server has none.
std::string download_file(const std::string& url, const std::string& name);

}  // namespace archive
