#include "sys/clock.h"

#include <array>
#include <chrono>
#include <ctime>
#include <thread>

namespace sys {

using Seconds = std::chrono::duration<double>;

double wall_time() { return Seconds(std::chrono::system_clock::now().time_since_epoch()).count(); }

double steady_time() { return Seconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

void sleep_for(double seconds) { std::this_thread::sleep_for(Seconds(seconds)); }

std::string utc_text(double time, const char* format) {
  const auto whole = static_cast<time_t>(time);
  std::tm parts{};
  gmtime_r(&whole, &parts);
  std::array<char, 64> text{};
  return {text.data(), strftime(text.data(), text.size(), format, &parts)};
}

std::optional<double> parse_date(const std::string& date) {
  std::tm parts{};
  if (strptime(date.c_str(), "%Y-%m-%d", &parts) == nullptr) return std::nullopt;
  const auto time = static_cast<double>(timegm(&parts));
  // timegm turns 30 February into a day of March.
  if (utc_text(time, "%Y-%m-%d") != date) return std::nullopt;
  return time;
}

}  // namespace sys
