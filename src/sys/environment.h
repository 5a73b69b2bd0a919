#pragma once

#include <map>
#include <optional>
#include <string>

#include "sys/error.h"

namespace sys {

using Variables = std::map<std::string, std::string>;

Variables own_variables();
// A variable of this process, if it is set and not empty.
std::optional<std::string> variable(const std::string& name);
// The absolute path of an executable file. A name with no slash is looked up on the PATH of `variables`.
std::optional<fs::path> find_program(const std::string& name, const Variables& variables);

}  // namespace sys
