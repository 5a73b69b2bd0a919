#include "model/attempt.h"

namespace model {

std::string label_of(const JobKey& job) {
  if (job.board == "unix") return fmt::format("{} [{}]", job.file, job.toolchain);
  return fmt::format("{} [{}, {}]", job.file, job.toolchain, job.board);
}

bool tested_something(const Attempt& attempt) {
  return std::ranges::any_of(attempt.checks, [](const Check& check) { return is_tested(check.outcome); });
}

void identify_failures(Attempt& attempt) {
  if (attempt.failures.empty()) return;
  const auto ids = identify(attempt.checks);
  for (auto& failure : attempt.failures) {
    if (!failure.check || static_cast<size_t>(failure.position) >= ids.size()) continue;
    failure.check = ids[failure.position].name;
    failure.ordinal = ids[failure.position].ordinal;
  }
}

std::string path_component(std::string_view name) {
  if (name.empty()) return "%";
  std::string out;
  for (const char c : name) {
    // CI artifacts may not have a colon in a file name.
    const bool safe = sys::is_plain_word({&c, 1}) && c != '/' && c != ':' && !(c == '.' && out.empty());
    out += safe ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return out;
}

fs::path directory_of(const Attempt& attempt) {
  fs::path directory = fs::path(path_component(attempt.job.toolchain)) / path_component(attempt.job.board);
  std::string_view stem = attempt.job.file;
  if (stem.ends_with(".exp")) stem.remove_suffix(4);
  for (const auto part : sys::split(stem, '/')) directory /= path_component(part);
  return directory / std::to_string(attempt.number);
}

}  // namespace model
