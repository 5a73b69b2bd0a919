#pragma once

#include <optional>
#include <set>

#include "model/event.h"
#include "sys/user_file.h"

namespace report {

// The file of --events: JSON lines for a program that shows the run its own way, as the pytest plugin does.
// There is one line for the start, one for each job as soon as its status is final, and one for the
// verdict; docs/reference/formats.md lists their keys.
class EventStream {
 public:
  // With an empty path, nothing is written.
  explicit EventStream(const fs::path& path);

  void start(const model::Run& run, const fs::path& directory);
  void show(const model::Event& event);
  // Also tells of the jobs that ended with no attempt.
  void finish(const model::JudgedRun& judged);

 private:
  void write_job(const model::JobResult& job);

  std::optional<sys::UserStream> file_;
  // Only its directory, for the paths in a transcript.
  model::JudgedRun place_;
  std::set<model::JobKey> written_;
};

}  // namespace report
