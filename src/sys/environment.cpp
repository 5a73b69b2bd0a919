#include "sys/environment.h"

#include <unistd.h>

#include <cstdlib>

#include "sys/text.h"

namespace sys {

Variables own_variables() {
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text(*entry);
    const size_t equals = text.find('=');
    if (equals != std::string_view::npos) variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

std::optional<std::string> variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::optional<fs::path> find_program(const std::string& name, const Variables& variables) {
  const auto path = variables.find("PATH");
  const std::string directories = contains(name, "/") || path == variables.end() ? "" : path->second;
  for (const auto directory : split(directories, ':')) {
    const fs::path candidate = fs::path(directory) / name;
    std::error_code error;
    if (fs::is_regular_file(candidate, error) && access(candidate.c_str(), X_OK) == 0) {
      return fs::absolute(candidate).lexically_normal();
    }
  }
  return std::nullopt;
}

}  // namespace sys
