#include "runner/digest.h"

#include <sys/stat.h>

#include "sys/hash.h"

namespace runner {
namespace {

constexpr size_t kMostFiles = 200'000;

std::string stamp_of(const struct stat& info) {
  return fmt::format("{} {} {}.{}", info.st_ino, info.st_size, info.st_ctim.tv_sec, info.st_ctim.tv_nsec);
}

bool is_leftover(const std::string& name, int depth) {
  static const sys::Strings run_outputs = {
      "gdb.sum", "gdb.log", "rocgdb_timing.log", "one_by_one_logs", "outputs", "cache", "temp", "config.log"};
  return name == ".git" || name == ".dejaroc" || name == "__pycache__" || name.ends_with('~') ||
         name.ends_with(".swp") || name.starts_with(".#") || (depth == 0 && sys::has(run_outputs, name));
}

}  // namespace

const std::string& FileHashes::of(const fs::path& file) {
  const auto [entry, is_new] = entries_.try_emplace(file);
  struct stat info {};
  if (is_new && stat(file.c_str(), &info) == 0) entry->second = {stamp_of(info), sys::hash_file(file)};
  return entry->second.hash;
}

std::string FileHashes::of_all(const std::set<fs::path>& files) {
  std::set<std::string> hashes;
  for (const auto& file : files) {
    std::error_code missing;
    const fs::path real = fs::canonical(file, missing);
    hashes.insert(of(missing ? file : real));
  }
  return sys::hash(sys::join({hashes.begin(), hashes.end()}, " "));
}

std::string FileHashes::of_named(const fs::path& directory, const sys::Strings& names) {
  std::string listing;
  for (const auto& name : names) listing += fmt::format("{} {}\n", of(directory / name), name);
  return sys::hash(listing);
}

std::string FileHashes::of_tree(const fs::path& directory) {
  return of_named(directory, files_under(directory));
}

bool FileHashes::untouched_since(double time) const {
  return std::ranges::all_of(entries_, [&](auto& entry) {
    struct stat info {};
    if (stat(entry.first.c_str(), &info) != 0) return entry.second.stamp.empty();
    const double changed =
        static_cast<double>(info.st_ctim.tv_sec) + static_cast<double>(info.st_ctim.tv_nsec) / 1e9;
    return changed < time && stamp_of(info) == entry.second.stamp;
  });
}

sys::Strings files_under(const fs::path& directory) {
  sys::Strings files;
  if (directory.empty() || !fs::is_directory(directory)) return files;
  const size_t prefix = (directory / "").native().size();
  for (fs::recursive_directory_iterator entry(directory, fs::directory_options::follow_directory_symlink),
       end;
       entry != end; ++entry) {
    if (is_leftover(entry->path().filename(), entry.depth())) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      files.push_back(entry->path().native().substr(prefix));
    }
    if (files.size() > kMostFiles) sys::fail("{} holds more than {} files", directory, kMostFiles);
  }
  std::sort(files.begin(), files.end());
  return files;
}

}  // namespace runner
