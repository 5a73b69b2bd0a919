#pragma once

#include "model/run.h"

namespace dejagnu {

// The toolchain of results that do not say which compiler made them.
inline constexpr const char* kUnknownToolchain = "unknown";

struct SumRun {
  // Its id comes from the .sum's content and the given toolchain. `started` is 0 if the .sum has no date.
  // `gaps` say so if the .sum is cut off or disagrees with its Summary, and `remarks` have the details.
  model::Run run;
  // The log of each attempt that has a failure, by model::log_of, cut to kLongestLog.
  std::map<std::string, std::string> logs;
};

// Reads the output of any DejaGnu tool as a run with one attempt for each job; nothing if the text is no
// .sum. The log may be empty. So may the toolchain, which is then the one that the log shows.
std::optional<SumRun> read_sum(std::string sum, std::string_view log, const std::string& toolchain);

}  // namespace dejagnu
