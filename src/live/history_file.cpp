#include "live/history_file.h"

#include "codec/run_text.h"
#include "judge/skips.h"
#include "sys/files.h"

namespace live {

HistoryFile::HistoryFile(fs::path path) : path_(std::move(path)) {
  if (path_.empty()) return;
  sys::make_directories(path_.parent_path());
  if (!fs::exists(path_)) return;
  try {
    const std::string text = sys::read_text(path_, 64 * sys::kMegabyte);
    if (!sys::trim(text).empty()) jobs_ = codec::decode_history(text, path_.native());
  } catch (const sys::Error& error) {
    complaint_ = fmt::format("The history file was neither used nor updated: {}.", error.what());
  }
}

void HistoryFile::update(const model::History& newer) const {
  if (path_.empty() || !complaint_.empty()) return;
  model::History all = newer;
  add_history(all, jobs_);
  sys::write_file(path_, codec::encode_history(all));
}

void add_history(model::History& history, const model::History& more) {
  for (const auto& [job, past] : more)
    history.try_emplace(job, past).first->second.has_flaked |= past.has_flaked;
}

model::History history_of(const model::JudgedRun& judged) {
  model::History history;
  for (const auto& job : judged.judgement.jobs) {
    if (job.deciding == nullptr) continue;
    const bool failed = job.status == model::Status::failed;
    // Only skips that had a second asking, and the check of the tools, can vouch for those of the next run.
    const bool believed = !failed && job.deciding->complete && judged.run.stopped.empty();
    history[job.key()] = {job.deciding->seconds, failed, job.status == model::Status::flaky,
                          believed ? judge::skips_of(*job.deciding) : ""};
  }
  return history;
}

}  // namespace live
