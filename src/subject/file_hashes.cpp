#include "subject/file_hashes.h"

#include <sys/stat.h>

#include "sys/files.h"
#include "sys/hash.h"

namespace subject {
namespace {

constexpr size_t kMostFiles = 200'000;
constexpr size_t kLargeFile = 16 * sys::kMegabyte;

bool is_leftover(const std::string& name, int depth) {
  static const sys::Strings run_outputs = {
      "gdb.sum", "gdb.log", "rocgdb_timing.log", "one_by_one_logs",   "outputs",
      "cache",   "temp",    "config.log",        "dejaroc-xfail.json"};
  return name == ".git" || name == ".dejaroc" || name == "__pycache__" || name.ends_with('~') ||
         name.ends_with(".swp") || name.starts_with(".#") || (depth == 0 && sys::has(run_outputs, name));
}

// As `--out` leaves one, inside the suite.
bool is_run_directory(const fs::directory_entry& entry) {
  return entry.is_directory() && fs::exists(entry.path() / "attempts.jsonl");
}

std::string hash_ends(const fs::path& file, size_t size) {
  return sys::hash(std::to_string(size) + sys::read_if_there(file, sys::kMegabyte) +
                   sys::read_tail(file, sys::kMegabyte));
}

}  // namespace

const FileHashes::Entry& FileHashes::entry_of(const fs::path& file, Reading reading) {
  const auto [entry, is_new] = entries_.try_emplace({file, reading});
  struct stat info {};
  if (is_new && stat(file.c_str(), &info) == 0) {
    const auto size = static_cast<size_t>(info.st_size);
    entry->second = {.stamp = sys::stamp_of(info), .executable = (info.st_mode & S_IXUSR) != 0};
    // A device such as /dev/zero has no end.
    if (S_ISREG(info.st_mode))
      entry->second.hash =
          reading == Reading::whole || size < kLargeFile ? sys::hash_file(file) : hash_ends(file, size);
  }
  return entry->second;
}

const std::string& FileHashes::of(const fs::path& file) { return entry_of(file, Reading::whole).hash; }

std::string FileHashes::of_all(const std::set<fs::path>& files) {
  std::set<std::string> hashes;
  for (const auto& file : files) {
    std::error_code missing;
    const fs::path real = fs::canonical(file, missing);
    hashes.insert(of(missing ? file : real));
  }
  return sys::hash(sys::join({hashes.begin(), hashes.end()}, " "));
}

std::string FileHashes::of_listing(const fs::path& directory, const sys::Strings& names, Reading reading) {
  std::string listing;
  for (const auto& name : names) {
    const Entry& entry = entry_of(directory / name, reading);
    listing += fmt::format("{} {} {}\n", entry.hash, entry.executable, name);
  }
  return sys::hash(listing);
}

std::string FileHashes::of_named(const fs::path& directory, const sys::Strings& names) {
  return of_listing(directory, names, Reading::whole);
}

std::string FileHashes::of_installed(const fs::path& directory, const sys::Strings& globs) {
  std::set<std::string> names;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(directory, absent)) {
    const std::string name = entry.path().filename();
    if (entry.is_regular_file(absent) && sys::any_glob_matches(globs, name)) names.insert(name);
  }
  const fs::path real = fs::canonical(directory, absent);
  return of_listing(real, {names.begin(), names.end()}, Reading::ends_if_large);
}

std::string FileHashes::of_tree(const fs::path& directory) {
  return of_named(directory, files_under(directory));
}

bool FileHashes::untouched_since(double time) const {
  return std::ranges::all_of(entries_, [&](auto& entry) {
    struct stat info {};
    if (stat(entry.first.first.c_str(), &info) != 0) return entry.second.stamp.empty();
    const double changed =
        static_cast<double>(info.st_ctim.tv_sec) + static_cast<double>(info.st_ctim.tv_nsec) / 1e9;
    return changed < time && sys::stamp_of(info) == entry.second.stamp;
  });
}

sys::Strings files_under(const fs::path& directory) {
  sys::Strings files;
  if (directory.empty() || !fs::is_directory(directory)) return files;
  const size_t prefix = (directory / "").native().size();
  for (fs::recursive_directory_iterator entry(directory, fs::directory_options::follow_directory_symlink),
       end;
       entry != end; ++entry) {
    if (is_leftover(entry->path().filename(), entry.depth()) || is_run_directory(*entry)) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      files.push_back(entry->path().native().substr(prefix));
    }
    if (files.size() > kMostFiles) sys::fail("{} holds more than {} files", directory, kMostFiles);
  }
  std::sort(files.begin(), files.end());
  return files;
}

}  // namespace subject
