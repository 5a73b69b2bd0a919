#pragma once

#include "model/enum_names.h"

namespace model {

// `warning`: some tests will be skipped or fail. `problem`: what was asked for cannot work.
enum class Severity { ok, warning, problem };
constexpr auto names_of(Severity /*tag*/) { return std::array{"ok", "warning", "problem"}; }

// One line of `dejaroc doctor`.
struct Diagnosis {
  Severity severity = Severity::ok;
  std::string subject;
  std::string finding;
  std::string cure;
};
using Diagnoses = std::vector<Diagnosis>;

}  // namespace model
