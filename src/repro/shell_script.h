#pragma once

#include "model/settings.h"
#include "sys/environment.h"

namespace repro {

// A POSIX shell script that runs one job with plain runtest. It exits with 1 if anything fails, 3 if nothing
// is tested, and else 0. It withholds the variables that attempts do not get, and sets `exported`.
// `comments` go at the top.
std::string shell_script(const model::Settings& settings, const model::JobKey& job,
                         const sys::Variables& exported, const sys::Strings& comments);

}  // namespace repro
