#pragma once

#include <optional>
#include <string>

namespace sys {

inline constexpr double kDay = 86400;

// Seconds since the Unix epoch.
double wall_time();
// Seconds since some start; never goes back.
double steady_time();
void sleep_for(double seconds);

// Formats a Unix time in UTC, as strftime does.
std::string utc_text(double time, const char* format = "%Y-%m-%dT%H:%M:%SZ");
// The Unix time at which the day YYYY-MM-DD begins in UTC.
std::optional<double> parse_date(const std::string& date);

}  // namespace sys
