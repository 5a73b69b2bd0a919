#include "model/name_faults.h"

#include <algorithm>
#include <unordered_map>

namespace model {
namespace {

// The library's line about a check is "MARK: FILE: NAME".
bool is_flagged(const Attempt& attempt, std::string_view mark, const Check& check) {
  return std::ranges::any_of(attempt.notes, [&](const std::string& note) {
    return note.starts_with(mark) && note.ends_with(".exp: " + check.name);
  });
}

// Newer libraries also take "step (1)" and "step (2)" for one name. Only what they flag shows that.
bool ignores_extras(const Attempt& attempt) {
  if (std::ranges::none_of(attempt.notes, [](auto& note) { return note.starts_with("DUPLICATE:"); }))
    return false;
  std::unordered_map<std::string_view, int> uses;
  for (const Check& check : attempt.checks) ++uses[check.name];
  return std::ranges::any_of(attempt.checks, [&](const Check& check) {
    return uses[check.name] == 1 && is_flagged(attempt, "DUPLICATE:", check);
  });
}

}  // namespace

std::string_view without_extra(std::string_view name) {
  if (!name.ends_with(')')) return name;
  const size_t open = name.find_last_of("()", name.size() - 2);
  const bool is_extra = open != std::string_view::npos && open > 0 && name.substr(open - 1, 2) == " (";
  return is_extra ? name.substr(0, open - 1) : name;
}

NameFaults name_faults(const Attempt& attempt) {
  NameFaults faults;
  const bool by_start = ignores_extras(attempt);
  std::unordered_map<std::string_view, int> uses(attempt.checks.size());
  for (const Check& check : attempt.checks) {
    if (++uses[by_start ? without_extra(check.name) : check.name] == 2) faults.duplicates.push_back(&check);
    // An imported .sum does not say where it ran, so that directory has no mask.
    if (sys::contains(check.name, "<suite>") || sys::contains(check.name, "<attempt>") ||
        is_flagged(attempt, "PATH:", check))
      faults.paths.push_back(&check);
  }
  return faults;
}

}  // namespace model
