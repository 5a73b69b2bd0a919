#include "report/output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <mutex>
#include <optional>
#include <system_error>

#include "sys/environment.h"
#include "sys/error.h"
#include "sys/hash.h"
#include "sys/waiting.h"

namespace report {
namespace {

std::mutex printing;
// By descriptor.
std::array<int, 3> first_error{};
std::array<std::atomic<bool>, 3> fenced{};

// The runner obeys "##[" anywhere, and "::" after any Unicode blanks at the start of a line.
size_t find_command(std::string_view text, size_t from) {
  bool blank_so_far = from == 0;
  for (size_t at = from; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("##[") || (blank_so_far && rest.starts_with("::"))) return at;
    const auto byte = static_cast<unsigned char>(rest[0]);
    blank_so_far = byte == '\n' || byte == '\r' || (blank_so_far && (byte <= ' ' || byte > '~'));
  }
  return std::string_view::npos;
}

bool is_file(std::FILE* stream) {
  struct stat info {};
  return fstat(fileno(stream), &info) == 0 && S_ISREG(info.st_mode);
}

}  // namespace

void hold_standard_streams() {
  for (int fd = 0; fd <= STDERR_FILENO; ++fd) {
    // It gets the lowest free number. Opened for reading, it fails each write as the closed one would.
    if (fcntl(fd, F_GETFD) < 0) (void)open("/dev/null", O_RDONLY);
  }
}

void print(std::FILE* stream, std::string_view text) {
  std::optional<CommandFence> fence;
  if (is_under_github_actions() && !is_file(stream) && find_command(text, 0) != std::string_view::npos)
    fence.emplace(stream);
  print_unfenced(stream, text);
  if (fence && !text.ends_with('\n')) print_unfenced(stream, "\n");
}

void print_unfenced(std::FILE* stream, std::string_view text) {
  const std::scoped_lock lock(printing);
  int& error = first_error.at(fileno(stream));
  // A stream that nobody reads is waited for only once.
  if (error == ETIMEDOUT) return;
  if (const int now = sys::write_waiting(fileno(stream), text); error == 0) error = now;
}

void require_output_written() {
  const int error = first_error[STDOUT_FILENO];
  if (error != 0 && error != EPIPE)
    sys::fail("cannot write to standard output: {}", std::generic_category().message(error));
  // The flag parser prints help through the C library.
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) sys::fail_errno("write to", "standard output");
}

bool is_under_github_actions() { return sys::variable("GITHUB_ACTIONS") == "true"; }

CommandFence::CommandFence(std::FILE* stream) : stream_(stream) {
  if (!is_under_github_actions() || fenced.at(fileno(stream)).exchange(true)) return;
  token_ = sys::random_hex(32);
  print_unfenced(stream_, fmt::format("::stop-commands::{}\n", token_));
}

CommandFence::~CommandFence() {
  if (token_.empty()) return;
  print_unfenced(stream_, fmt::format("::{}::\n", token_));
  fenced[fileno(stream_)] = false;
}

std::string without_commands(std::string_view markup) {
  std::string text;
  size_t done = 0;
  for (size_t at = 0; (at = find_command(markup, done)) != std::string_view::npos; done = at + 1)
    text += fmt::format("{}&#{};", markup.substr(done, at - done), static_cast<int>(markup[at]));
  return text.append(markup.substr(done));
}

}  // namespace report
