#include "runner/scratch.h"

#include <cstdlib>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sys/environment.h"
#include "sys/process_tree.h"
#include "sys/text.h"

namespace runner {
namespace {

constexpr const char* kClaim = "dejaroc.claim";

void remove_abandoned(const fs::path& parent) {
  // There, a free lock does not prove that another node has finished with the directory.
  if (sys::is_on_network_mount(parent)) return;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(parent, unreadable)) {
    struct stat info {};
    const bool ours = entry.path().filename().native().starts_with("dejaroc-") &&
                      lstat(entry.path().c_str(), &info) == 0 && S_ISDIR(info.st_mode) &&
                      info.st_uid == geteuid();
    if (!ours) continue;
    const sys::Fd claim(open((entry.path() / kClaim).c_str(), O_RDWR | O_CLOEXEC | O_NOFOLLOW));
    if (!claim || !sys::try_lock(claim)) continue;
    // Its supervisors may have been killed with it.
    sys::end_series(std::strtoull(sys::read_some(claim, 32).c_str(), nullptr, 10));
    sys::remove_tree(entry.path());
  }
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

RunScratch::RunScratch(const fs::path& given) : directory_(scratch_parent(given)) {
  // It gets its name only once it is locked, so that no other run can take it for abandoned.
  claim_ = sys::open_file(path() / "claim", O_RDWR | O_CREAT);
  sys::try_lock(claim_);
  sys::write_all(claim_, std::to_string(sys::own_series()), path() / "claim");
  sys::move_path(path() / "claim", path() / kClaim);
  remove_abandoned(path().parent_path());
}

}  // namespace runner
