#include "host/tool_variables.h"

#include "host/rocm_tree.h"

namespace host {

void add_sanitizer_options(const model::Settings& settings, const fs::path& log_path,
                           sys::Variables& variables) {
  for (const std::string name : {"asan", "tsan", "ubsan", "msan", "lsan", "hwasan"}) {
    std::string options = "halt_on_error=0";
    if (!log_path.empty()) options += ":log_path=" + log_path.native();
    // The leak checker traces its own process, which it cannot do under a debugger.
    if (name == "asan") options += ":detect_leaks=0";
    if (const fs::path file = settings.suppressions / (name + ".supp");
        !settings.suppressions.empty() && fs::exists(file)) {
      options += ":suppressions=" + sys::shell_quote(file.native());
    }
    std::string& value = variables[sys::upper(name) + "_OPTIONS"];
    value = value.empty() ? options : fmt::format("{}:{}", options, value);
  }
}

sys::Variables tool_variables(const model::Settings& settings) {
  sys::Variables variables = attempt_variables(settings);
  add_sanitizer_options(settings, {}, variables);
  // AddressSanitizer reads this one last.
  variables["LSAN_OPTIONS"] += ":detect_leaks=0";
  if (const auto directory = sys::variable("TMPDIR")) variables["TMPDIR"] = *directory;
  return variables;
}

}  // namespace host
