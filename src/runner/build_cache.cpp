#include "runner/build_cache.h"

#include <sys/stat.h>

#include "cache/journal.h"
#include "cache/store.h"
#include "runner/sandbox.h"
#include "sys/machine.h"

namespace runner {
namespace {

// harness/dejagnu/shortcuts/builds.exp knows this name.
constexpr const char* kJournal = "dejaroc.builds";

fs::path own_directory() {
  if (const auto cache = sys::variable("XDG_CACHE_HOME"); cache && cache->starts_with('/'))
    return fs::path(*cache) / "dejaroc";
  const auto home = sys::variable("HOME");
  if (!home) sys::fail("HOME is not set");
  return fs::path(*home) / ".cache/dejaroc";
}

// Whoever can write to it decides what programs the tests run.
fs::path make_private(const fs::path& directory) {
  sys::make_directories(directory.parent_path());
  mkdir(directory.c_str(), S_IRWXU);
  sys::make_directories(directory);
  return fs::canonical(directory);
}

}  // namespace

BuildCache::BuildCache(const CacheOptions& options, const model::Settings& settings)
    : limit_(static_cast<uintmax_t>(options.megabytes) * sys::kMegabyte), verify_(options.verify) {
  if (options.off || !settings.is_dejagnu()) return;
  if (!options.directory.empty()) {
    directory_ = make_private((fs::absolute(options.directory) / "").parent_path());
    return;
  }
  // What a launcher starts may see neither this user's home nor our programs.
  if (!settings.launcher.empty()) return;
  try {
    directory_ = make_private(own_directory());
    chmod(directory_.c_str(), S_IRWXU);
  } catch (const sys::Error& error) {
    complaint_ =
        fmt::format("The build cache is off: {}. Name a place for it with --cache-dir.", error.what());
  }
}

BuildCache::~BuildCache() {
  if (!directory_.empty()) cache::Store(directory_).trim(limit_);
}

sys::Strings BuildCache::words_for(const fs::path& scratch) const {
  if (directory_.empty()) return {};
  return {sys::build_program(), directory_, Sandbox::tree_of(scratch).parent_path(), scratch / kJournal,
          verify_ ? "verify" : "use"};
}

void BuildCache::account_for(const fs::path& scratch, model::Attempt& attempt) {
  const std::string journal = sys::read_if_there(scratch / kJournal);
  for (const auto line : sys::lines(journal)) {
    const std::string_view word = line.substr(0, line.find(' '));
    const std::string rest(sys::trim(line.substr(word.size())));
    ++attempt.builds;
    if (word == cache::kSaved) ++attempt.builds_saved;
    if (word == cache::kSame || word == cache::kDiffers) ++attempt.builds_compared;
    if (word == cache::kKept) added_since_trim_ += std::strtoull(rest.c_str(), nullptr, 10);
    if (word != cache::kDiffers) continue;
    attempt.failures.push_back(
        {.kind = model::Kind::build,
         .position = static_cast<int>(attempt.checks.size()),
         .cause = std::string(model::kCacheDiffers) + fs::path(rest).filename().native()});
  }
  if (added_since_trim_ > limit_ / 10 && added_since_trim_.exchange(0) > 0)
    cache::Store(directory_).trim(limit_);
}

}  // namespace runner
