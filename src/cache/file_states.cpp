#include "cache/file_states.h"

#include <sys/stat.h>

#include <ctime>
#include <set>

#include "sys/files.h"
#include "sys/hash.h"
#include "sys/text.h"

namespace cache {
namespace {

constexpr off_t kLargeFile = 65536;
// A file system's clock may be too coarse to tell apart two writes within this many seconds.
constexpr time_t kSettlingTime = 2;
constexpr std::string_view kTellsTime = " tells the time";

bool is_made_by_kernel(std::string_view path) {
  return path.starts_with("/proc/") || path.starts_with("/sys/");
}

std::string digest_of(const std::string& path, off_t size) {
  if (size >= kLargeFile && sys::contains(sys::read_if_there(path, 4096), std::string_view("\0", 1)))
    return sys::hash_file(path);
  const std::string text = sys::read_if_there(path, SIZE_MAX);
  const bool is_text = !sys::contains(text, std::string_view("\0", 1));
  return fmt::format("{}{}", sys::hash(text), is_text && tells_time(text) ? kTellsTime : "");
}

std::string listing_of(const std::string& directory) {
  std::set<std::string> names;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(directory, unreadable))
    names.insert(entry.path().filename());
  return sys::hash(sys::join({names.begin(), names.end()}, "/"));
}

}  // namespace

bool tells_time(std::string_view text) {
  for (size_t at = text.find("E_"); at != std::string_view::npos; at = text.find("E_", at + 1)) {
    const std::string_view word = text.substr(at - std::min<size_t>(at, 5), 8);
    if (word == "__TIME__" || word == "__DATE__") return true;
  }
  return sys::contains(text, "__TIMESTAMP__");
}

FileState FileStates::of(const std::string& path, Depth depth) const {
  FileState state;
  struct stat info {};
  if (lstat(path.c_str(), &info) != 0) return state;
  if (S_ISLNK(info.st_mode)) {
    std::error_code gone;
    state.is_link = true;
    state.text = fmt::format("link to {}: ", fs::read_symlink(path, gone));
    if (stat(path.c_str(), &info) != 0) return state;
  }
  if (S_ISDIR(info.st_mode)) {
    state.kind = FileState::Kind::directory;
    state.text += depth == Depth::kind ? "directory" : "directory " + listing_of(path);
    return state;
  }
  if (!S_ISREG(info.st_mode)) {
    state.kind = FileState::Kind::other;
    state.text += "other";
    return state;
  }
  state.kind = FileState::Kind::file;
  state.text +=
      fmt::format("file {:o}{}", info.st_mode & (S_IRUSR | S_IXUSR), info.st_size == 0 ? " empty" : "");
  if (!is_made_by_kernel(path)) {
    state.stamp = sys::stamp_of(info);
    state.is_settled = info.st_ctim.tv_sec + kSettlingTime < std::time(nullptr);
  }
  if (depth == Depth::kind) return state;
  // A program finds its other parts from where it really lies.
  if (std::error_code gone; (info.st_mode & S_IXUSR) != 0)
    state.text += fmt::format(" at {}", fs::canonical(path, gone));
  const bool is_worth_memo = info.st_size >= kLargeFile && state.is_settled;
  state.text += " " + (is_worth_memo ? remembered_digest(path, state.stamp) : digest_of(path, info.st_size));
  state.tells_time = state.text.ends_with(kTellsTime);
  return state;
}

// A memo begins with a hash of the rest and of the stamp, so a damaged one is passed over.
std::string FileStates::remembered_digest(const std::string& path, const std::string& stamp) const {
  const fs::path memo = memos_ / sys::hash(stamp);
  const std::string text = sys::read_if_there(memo, 1000);
  std::string digest = text.substr(text.find(' ') + 1);
  if (text.starts_with(sys::hash(stamp + digest) + " ")) return digest;
  digest = digest_of(path, kLargeFile);
  try {
    sys::make_directories(memos_);
    sys::write_file(memo, sys::hash(stamp + digest) + " " + digest);
  } catch (const sys::Error&) {
    // A cache that is read-only still serves.
    return digest;
  }
  return digest;
}

}  // namespace cache
