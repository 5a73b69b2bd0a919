#pragma once

#include "repro/repro.h"
#include "shrink/commands.h"

namespace shrink {

struct Options {
  fs::path directory;
  int seconds = 0;
  int workers = 1;
};

// Turns the failure of the repro's kept try into a directory that needs neither dejaroc nor DejaGnu. Throws
// CannotReplay, and then writes nothing.
void write_bug_report(const repro::Repro& repro, const Options& options,
                      const std::function<void(const std::string&)>& say);

}  // namespace shrink
