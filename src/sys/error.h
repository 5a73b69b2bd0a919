#pragma once

#include <fmt/format.h>

#include <cerrno>
#include <filesystem>
#include <stdexcept>
#include <system_error>

namespace fs = std::filesystem;

template <>
struct fmt::formatter<fs::path> : fmt::formatter<std::string_view> {
  auto format(const fs::path& path, fmt::format_context& context) const {
    return fmt::formatter<std::string_view>::format(path.native(), context);
  }
};

namespace sys {

// Something that the user can put right. The message names the cause and, where there is one, the cure.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A command line that makes no sense. test_rocgdb gives it another exit code than a set-up error.
class UsageError : public Error {
 public:
  using Error::Error;
};

template <typename Thrown = Error, typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Thrown(fmt::format(format, std::forward<Args>(args)...));
}

// Reports the failure of the system call just made: "cannot ACTION PATH: REASON".
[[noreturn]] inline void fail_errno(std::string_view action, const fs::path& path) {
  const int code = errno;
  fail("cannot {} {}: {}", action, path, std::generic_category().message(code));
}

}  // namespace sys
