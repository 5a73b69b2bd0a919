#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "model/attempt.h"
#include "model/expectation.h"

// What one line of another project's list covers.
namespace xfail {

// `unstated` is `exact`, but for lines that look as if they were not meant so.
enum class Dialect { unstated, exact, prefix, regex, buildbot };
constexpr auto names_of(Dialect /*tag*/) {
  return std::array{"auto", "exact", "prefix", "regex", "buildbot"};
}

// For a line such as "FAIL: gdb.base/x.exp: name". `file` is for a line that names none. Nothing if the line
// is no failure. Throws if it cannot be said as an entry.
std::optional<model::Expectation> entry_for_line(std::string_view line, const std::string& file,
                                                 Dialect dialect);

// It covers just that check, or else just that cause.
model::Expectation entry_for_failure(const model::Failure& failure, const std::string& file);

// These add to an entry for one check a kind that only other lines, or the log, could have shown. A failed
// build needs a name that speaks of one.
void allow_crash(model::Expectation& entry);
void allow_failed_build(model::Expectation& entry);

}  // namespace xfail
