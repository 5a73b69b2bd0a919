#include "runner/scratch.h"

#include <cstdlib>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sys/environment.h"
#include "sys/hash.h"
#include "sys/process_tree.h"
#include "sys/text.h"

namespace runner {
namespace {

constexpr const char* kClaim = "dejaroc.claim";
constexpr size_t kDigits = 10;
constexpr int kLongestSeries = 4096;

// A directory leaves its path before its claim is unlocked, so the path may be another's by now.
bool is_still_at(const sys::Fd& claim, const fs::path& path) {
  struct stat held {};
  struct stat there {};
  return fstat(claim.get(), &held) == 0 && lstat(path.c_str(), &there) == 0 && held.st_ino == there.st_ino;
}

fs::path without_abandoned(fs::path parent) {
  // There, a free lock does not prove that another node has finished with the directory.
  if (sys::is_on_network_mount(parent)) return parent;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(parent, unreadable)) {
    struct stat info {};
    const bool ours = entry.path().filename().native().starts_with("dejaroc-") &&
                      lstat(entry.path().c_str(), &info) == 0 && S_ISDIR(info.st_mode) &&
                      info.st_uid == geteuid();
    if (!ours) continue;
    const sys::Fd claim(open((entry.path() / kClaim).c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW));
    if (!claim || !sys::try_lock(claim) || !is_still_at(claim, entry.path() / kClaim)) continue;
    // Its supervisors may have been killed with it.
    sys::end_series(std::strtoull(sys::read_some(claim, 32).c_str(), nullptr, 10));
    const fs::path aside = parent / ("dejaroc-" + sys::random_hex(kDigits));
    if (rename(entry.path().c_str(), aside.c_str()) == 0) sys::remove_tree(aside);
  }
  return parent;
}

}  // namespace

fs::path scratch_parent(const fs::path& given) {
  if (given.empty()) {
    const fs::path usual = sys::variable("TMPDIR").value_or("/tmp");
    std::error_code error;
    const fs::path real = fs::canonical(usual, error);
    return sys::is_plain_word(real.native()) ? real : "/tmp";
  }
  sys::make_directories(given);
  fs::path real = fs::canonical(given);
  if (!sys::is_plain_word(real.native()))
    sys::fail("--scratch {} has characters that GDB's suite cannot take in a path", real);
  return real;
}

// rename() replaces no directory that holds something, and no link, so it is the lock. It works across nodes.
ClaimedDirectory::ClaimedDirectory(const fs::path& parent, std::string_view purpose)
    : aside_(parent), path_(aside_.path()) {
  // The claim gets its name only once it is locked, so that no other run can take it for abandoned.
  claim_ = sys::open_file(path_ / "claim", O_RDWR | O_CREAT);
  sys::try_lock(claim_);
  sys::write_all(claim_, std::to_string(sys::own_series()), path_ / "claim");
  sys::move_path(path_ / "claim", path_ / kClaim);
  for (int number = 0; number < kLongestSeries && path_ == aside_.path(); ++number) {
    const fs::path wanted =
        parent /
        ("dejaroc-" + sys::hash(fmt::format("{} {} {}", geteuid(), number, purpose)).substr(0, kDigits));
    if (rename(path_.c_str(), wanted.c_str()) == 0) path_ = wanted;
  }
}

ClaimedDirectory::~ClaimedDirectory() {
  step_aside();
  // A test may have put something in the way.
  if (path_ != aside_.path() && is_still_at(claim_, path_ / kClaim)) sys::remove_tree(path_);
}

void ClaimedDirectory::step_aside() {
  if (rename(path_.c_str(), aside_.path().c_str()) == 0) path_ = aside_.path();
}

RunScratch::RunScratch(const fs::path& given, const fs::path& suite)
    : ClaimedDirectory(without_abandoned(scratch_parent(given)), suite.native()) {}

}  // namespace runner
