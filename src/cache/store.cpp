#include "cache/store.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sys/files.h"

namespace cache {
namespace {

// The entries of one key differ in what else was read: a header, or the compiler itself.
constexpr int kVariants = 8;
// It changes with the format of entries, or with what goes into them.
constexpr const char* kFormat = "builds-1";

}  // namespace

Store::Store(const fs::path& directory) : root_(directory / kFormat), states_(root_ / "hashes") {}

fs::path Store::file_of(const std::string& key, int variant) const {
  return root_ / key.substr(0, 2) / fmt::format("{}.{}", key.substr(2), variant);
}

std::optional<Entry> Store::find(const std::string& key, const Build& build) const {
  for (int variant = 0; variant < kVariants; ++variant) {
    const fs::path file = file_of(key, variant);
    auto entry = decode(sys::read_if_there(file, 2 * kLargestEntry), key);
    if (!entry || !still_holds(*entry, build, states_)) continue;
    utimensat(AT_FDCWD, file.c_str(), nullptr, 0);
    return entry;
  }
  return std::nullopt;
}

void Store::forget(const std::string& key) const {
  for (int variant = 0; variant < kVariants; ++variant) unlink(file_of(key, variant).c_str());
}

size_t Store::put(const std::string& key, const Entry& entry) const {
  std::vector<std::pair<fs::file_time_type, fs::path>> uses;
  for (int variant = 0; variant < kVariants; ++variant) {
    // One that is absent has the least time.
    std::error_code absent;
    uses.emplace_back(fs::last_write_time(file_of(key, variant), absent), file_of(key, variant));
  }
  const fs::path file = std::ranges::min(uses).second;
  const std::string bytes = encode(entry, key);
  sys::make_directories(file.parent_path());
  sys::write_file(file, bytes);
  return bytes.size();
}

void Store::trim(uintmax_t limit) const {
  std::vector<std::tuple<std::pair<time_t, long>, uintmax_t, std::string>> files;
  uintmax_t total = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator file(root_, error), end; !error && file != end;
       file.increment(error)) {
    struct stat info {};
    if (lstat(file->path().c_str(), &info) != 0 || !S_ISREG(info.st_mode)) continue;
    const uintmax_t size = std::max(info.st_blocks * 512, info.st_size);
    files.emplace_back(std::pair(info.st_mtim.tv_sec, info.st_mtim.tv_nsec), size, file->path());
    total += size;
  }
  if (total <= limit) return;
  std::ranges::sort(files);
  for (const auto& [used, size, path] : files) {
    if (total <= limit) break;
    if (fs::remove(path, error)) total -= size;
  }
}

}  // namespace cache
