#pragma once

#include "repro/repro.h"
#include "shrink/script.h"

namespace shrink {

struct BugReport {
  const repro::Repro& repro;
  Fault::Kind kind;
  std::string commands;
  // How many there were, and are.
  size_t sent = 0;
  size_t kept = 0;
  bool is_minimal = false;
  std::string reply;
  // The program's, before the last command.
  std::string stack;
  sys::Strings build_lines;
};

std::string readme(const BugReport& report);

}  // namespace shrink
