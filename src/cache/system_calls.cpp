#include "cache/system_calls.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

#include <climits>
#include <cstddef>

#include "sys/files.h"

namespace cache {
namespace {

#if defined(__x86_64__)
constexpr uint32_t kArchitecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr uint32_t kArchitecture = AUDIT_ARCH_AARCH64;
#else
// No call matches, so every build is in doubt.
constexpr uint32_t kArchitecture = 0;
#endif

enum class Effect { look, open, run, replace, amend, move, connect, unknown, untraceable };

struct Meaning {
  long number;
  Effect effect;
  // The first argument is a directory, and the path comes second. Otherwise the path comes first.
  bool at = false;
};

constexpr auto kMeanings = std::to_array<Meaning>({
#ifdef SYS_open
    {SYS_open, Effect::open},
    {SYS_creat, Effect::replace},
    {SYS_stat, Effect::look},
    {SYS_lstat, Effect::look},
    {SYS_access, Effect::look},
    {SYS_readlink, Effect::look},
    {SYS_mkdir, Effect::replace},
    {SYS_rmdir, Effect::replace},
    {SYS_unlink, Effect::replace},
    {SYS_rename, Effect::move},
    {SYS_chmod, Effect::amend},
    {SYS_utime, Effect::amend},
    {SYS_utimes, Effect::amend},
    {SYS_link, Effect::unknown},
    {SYS_symlink, Effect::unknown},
    {SYS_mknod, Effect::unknown},
#endif
    {SYS_openat, Effect::open, true},
    {SYS_newfstatat, Effect::look, true},
    {SYS_statx, Effect::look, true},
    {SYS_faccessat, Effect::look, true},
    {SYS_faccessat2, Effect::look, true},
    {SYS_readlinkat, Effect::look, true},
    {SYS_chdir, Effect::look},
    {SYS_execve, Effect::run},
    {SYS_execveat, Effect::run, true},
    {SYS_mkdirat, Effect::replace, true},
    {SYS_unlinkat, Effect::replace, true},
    {SYS_renameat, Effect::move, true},
    {SYS_renameat2, Effect::move, true},
    {SYS_truncate, Effect::amend},
    {SYS_fchmodat, Effect::amend, true},
    {SYS_utimensat, Effect::amend, true},
    {SYS_connect, Effect::connect},
    {SYS_linkat, Effect::unknown},
    {SYS_symlinkat, Effect::unknown},
    {SYS_mknodat, Effect::unknown},
    {SYS_openat2, Effect::unknown},
    {SYS_io_uring_setup, Effect::unknown},
    {SYS_kill, Effect::unknown},
    {SYS_bind, Effect::untraceable},
    {SYS_setsid, Effect::untraceable},
    {SYS_ptrace, Effect::untraceable},
    {SYS_chroot, Effect::untraceable},
    {SYS_unshare, Effect::untraceable},
    {SYS_setns, Effect::untraceable},
    {SYS_mount, Effect::untraceable},
});

sock_filter load(size_t offset) { return BPF_STMT(BPF_LD | BPF_W | BPF_ABS, static_cast<uint32_t>(offset)); }
sock_filter answer(uint32_t action) { return BPF_STMT(BPF_RET | BPF_K, action); }
sock_filter jump(uint16_t test, uint64_t value, size_t if_so, size_t if_not) {
  return {static_cast<uint16_t>(BPF_JMP | test | BPF_K), static_cast<uint8_t>(if_so),
          static_cast<uint8_t>(if_not), static_cast<uint32_t>(value)};
}

// No piece crosses the end of a page, since the next may not be mapped.
std::string text_at(pid_t process, uint64_t address) {
  constexpr size_t kPiece = 512;
  std::string text;
  while (text.size() < PATH_MAX) {
    std::array<char, kPiece> buffer;
    const uint64_t from = address + text.size();
    const iovec here{buffer.data(), kPiece - from % kPiece};
    const iovec there{reinterpret_cast<void*>(from), here.iov_len};  // NOLINT(performance-no-int-to-ptr)
    if (process_vm_readv(process, &here, 1, &there, 1, 0) < 0)
      sys::fail_errno("read the memory of", "the compiler");
    const std::string_view piece(buffer.data(), here.iov_len);
    text += piece.substr(0, piece.find('\0'));
    if (piece.find('\0') != std::string_view::npos) break;
  }
  return text;
}

// Empty if the call is about a descriptor alone.
std::string path_of(const SystemCall& call, bool at, size_t first = 0) {
  const uint64_t address = call.arguments.at(first + (at ? 1 : 0));
  std::string path = address == 0 ? "" : text_at(call.process, address);
  if (path.empty() || path.starts_with('/')) return path;
  const int directory = at ? static_cast<int>(call.arguments.at(first)) : AT_FDCWD;
  return fs::read_symlink(directory == AT_FDCWD ? fmt::format("/proc/{}/cwd", call.process)
                                                : fmt::format("/proc/{}/fd/{}", call.process, directory)) /
         path;
}

void note_open(const std::string& path, uint64_t flags, Footprint& footprint) {
  if ((flags & O_TMPFILE) == O_TMPFILE || (flags & O_PATH) != 0) {
    footprint.see(path, Depth::kind);
  } else if ((flags & (O_WRONLY | O_RDWR | O_CREAT)) == 0) {
    footprint.see(path, Depth::contents);
  } else {
    footprint.change(path, (flags & (O_TRUNC | O_EXCL)) != 0 ? Depth::kind : Depth::contents);
  }
}

bool gains_privileges(const std::string& program) {
  struct stat info {};
  return stat(program.c_str(), &info) == 0 && S_ISREG(info.st_mode) &&
         (info.st_mode & (S_ISUID | S_ISGID)) != 0;
}

// The C library asks it for the user's name, as a shell does when it starts.
bool is_name_service(const SystemCall& call) {
  return text_at(call.process, call.arguments[1] + offsetof(sockaddr_un, sun_path)) == "/var/run/nscd/socket";
}

}  // namespace

void stop_at_file_calls() {
  // glibc's fstat is newfstatat with an empty path, and it follows almost every open.
  std::vector<sock_filter> program = {load(offsetof(seccomp_data, arch)),
                                      jump(BPF_JEQ, kArchitecture, 1, 0),
                                      answer(SECCOMP_RET_TRACE),
                                      load(offsetof(seccomp_data, nr)),
                                      jump(BPF_JEQ, SYS_newfstatat, 0, 2),
                                      load(offsetof(seccomp_data, args[3])),
                                      jump(BPF_JSET, AT_EMPTY_PATH, kMeanings.size(), kMeanings.size() + 1)};
  for (size_t i = 0; i < kMeanings.size(); ++i)
    program.push_back(jump(BPF_JEQ, kMeanings.at(i).number, kMeanings.size() - i, 0));
  program.insert(program.end(), {answer(SECCOMP_RET_ALLOW), answer(SECCOMP_RET_TRACE)});
  const sock_fprog filter{static_cast<uint16_t>(program.size()), program.data()};
  // If these fail, the tracer sees no call, and so no product.
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter);
}

bool note_call(const SystemCall& call, Footprint& footprint) {
  const auto* meaning = std::ranges::find(kMeanings, call.number, &Meaning::number);
  if (call.architecture != kArchitecture || meaning == kMeanings.end()) return false;
  if (meaning->effect == Effect::untraceable) return false;
  if (meaning->effect == Effect::connect) return is_name_service(call);
  if (meaning->effect == Effect::unknown) {
    footprint.doubt(fmt::format("it made the system call {}", call.number));
    return true;
  }
  const std::string path = path_of(call, meaning->at);
  if (path.empty()) return true;
  switch (meaning->effect) {
    case Effect::open: note_open(path, call.arguments.at(meaning->at ? 2 : 1), footprint); break;
    case Effect::run: footprint.see(path, Depth::contents); return !gains_privileges(path);
    case Effect::replace: footprint.change(path, Depth::kind); break;
    case Effect::amend: footprint.change(path, Depth::contents); break;
    case Effect::move:
      if (std::error_code absent; fs::is_directory(path, absent)) footprint.doubt("it moved " + path);
      footprint.change(path, Depth::contents);
      footprint.change(path_of(call, meaning->at, meaning->at ? 2 : 1), Depth::kind);
      break;
    default: footprint.see(path, Depth::kind);
  }
  return true;
}

// The kernel itself opens a script's interpreter and the dynamic linker.
void note_program(pid_t process, Footprint& footprint) {
  for (const auto& file : sys::programs_in_maps(sys::read_file(fmt::format("/proc/{}/maps", process))))
    footprint.see(file, Depth::contents);
  const std::string command = sys::read_file(fmt::format("/proc/{}/cmdline", process));
  const auto words = sys::split(command, '\0');
  // That is the path in a script's first line.
  if (words[0].starts_with('/')) footprint.see(std::string(words[0]), Depth::contents);
  footprint.start({words.begin(), words.end()});
}

}  // namespace cache
