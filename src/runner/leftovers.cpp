#include "runner/leftovers.h"

#include <set>

namespace runner {
namespace {

// To close a program, DejaGnu starts a shell that sends it signals 5 s apart. It kills at most that shell,
// and never the shell's sleep.
bool is_dejagnus(const sys::Leftover& process) {
  return (process.program == "sleep" && process.arguments == "5") ||
         (process.program == "sh" && process.arguments.starts_with("-c exec > /dev/null 2>&1 && "));
}

}  // namespace

sys::Strings left_by_the_test(const std::vector<sys::Leftover>& leftovers) {
  std::set<std::string> names;
  for (const auto& process : leftovers) {
    if (!is_dejagnus(process)) names.insert(process.program);
  }
  return {names.begin(), names.end()};
}

}  // namespace runner
