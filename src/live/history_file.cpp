#include "live/history_file.h"

#include "codec/run_text.h"
#include "judge/skips.h"
#include "sys/user_file.h"

namespace live {

namespace {

model::History read_history(const fs::path& path) {
  if (std::error_code absent; !fs::is_regular_file(path, absent)) return {};
  const std::string text = sys::read_text(path, 64 * sys::kMegabyte);
  return sys::trim(text).empty() ? model::History() : codec::decode_history(text, path.native());
}

}  // namespace

HistoryFile::HistoryFile(fs::path path) : path_(std::move(path)) {
  try {
    jobs_ = read_history(path_);
  } catch (const sys::Error& error) {
    complaint_ = fmt::format("The history file was neither used nor updated: {}.", error.what());
  }
}

void HistoryFile::update(model::History newer) const {
  if (path_.empty() || !complaint_.empty()) return;
  const sys::EditLock lock(path_);
  // Another run may have added to it since this one began.
  add_history(newer, read_history(path_));
  sys::save_user_file(path_, codec::encode_history(newer));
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
