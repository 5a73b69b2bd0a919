#include "live/history_file.h"

#include "codec/run_text.h"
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
  all.insert(jobs_.begin(), jobs_.end());
  sys::write_file(path_, codec::encode_history(all));
}

model::History history_of(const model::Judgement& judgement) {
  model::History history;
  for (const auto& job : judgement.jobs) {
    if (job.deciding != nullptr)
      history[job.key()] = {job.deciding->seconds, job.status == model::Status::failed};
  }
  return history;
}

}  // namespace live
