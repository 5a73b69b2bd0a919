#pragma once

#include <functional>

#include "model/judgement.h"
#include "pages/side_by_side.h"

namespace pages {

// index.html: the run's page and those of its failures, as one file of a few megabytes at most that needs
// nothing else. `read_log` gives a file by its path in the run directory.
std::string index_page(const model::JudgedRun& judged,
                       const std::function<std::string(const std::string&)>& read_log,
                       const GoodSource& find_good);

}  // namespace pages
