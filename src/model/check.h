#pragma once

#include <compare>
#include <string>
#include <vector>

#include "model/enum_names.h"

namespace model {

// Stored by name, and in check lists by position: only append.
enum class Outcome { pass, fail, xpass, xfail, kpass, kfail, unresolved, untested, unsupported };
constexpr auto names_of(Outcome /*tag*/) {
  return std::array{"PASS",  "FAIL",       "XPASS",    "XFAIL",      "KPASS",
                    "KFAIL", "UNRESOLVED", "UNTESTED", "UNSUPPORTED"};
}

constexpr bool is_failing(Outcome outcome) {
  return outcome == Outcome::fail || outcome == Outcome::unresolved;
}
constexpr bool is_skip(Outcome outcome) {
  return outcome == Outcome::untested || outcome == Outcome::unsupported;
}
constexpr bool is_tested(Outcome outcome) { return outcome <= Outcome::kfail; }

// One result line. The name has no file prefix, and the suite's and the attempt's directories are masked.
struct Check {
  Outcome outcome = Outcome::pass;
  std::string name;

  bool operator==(const Check&) const = default;
};

Tally<Outcome> tally(const std::vector<Check>& checks);

// A name without the remarks that say how the check ended, such as " (timeout)".
std::string_view bare_name(std::string_view name);

// What makes two checks of one file the same check. It points into the check's name.
struct CheckId {
  std::string_view name;
  // How many earlier checks of the file have the same bare name.
  int ordinal = 0;

  auto operator<=>(const CheckId&) const = default;
};

std::vector<CheckId> identify(const std::vector<Check>& checks);

}  // namespace model
