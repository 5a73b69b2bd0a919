#include "pages/page_filters.h"

#include <cmath>
#include <iterator>

#include "sys/clock.h"
#include "sys/text.h"
#include "sys/url.h"

namespace pages {
namespace {

using codec::Json;

std::string grouped(int64_t number) {
  std::string digits = std::to_string(number);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string rough_span(double seconds) {
  if (seconds < 90 * 60) return sys::count_of(std::lround(std::max(seconds, 0.0) / 60), "minute");
  if (seconds < 2 * sys::kDay) return sys::count_of(std::lround(seconds / 3600), "hour");
  return sys::count_of(std::lround(seconds / sys::kDay), "day");
}

// A bar is 1 wide and up to 100 high, and the newest stands at the right.
Json plot(const Json& runs, const std::string& key) {
  constexpr size_t kLeastWidth = 20;
  constexpr double kLeastHeight = 3;
  const size_t width = std::max(runs.size(), kLeastWidth);
  Json most = 0;
  for (const Json& run : runs) most = std::max(most, run.at(key));
  Json bars = Json::array();
  for (const Json& run : runs) {
    const double value = run.at(key);
    const long height =
        std::lround(kLeastHeight + (value > 0 ? (100 - kLeastHeight) * value / most.get<double>() : 0));
    bars.push_back({{"x", width - 1 - bars.size()},
                    {"y", 100 - height},
                    {"height", height},
                    {"value", run[key]},
                    {"run", run.at("run")},
                    {"started", run.at("started")}});
  }
  return {{"width", width},
          {"most", most},
          {"latest", runs.empty() ? Json() : runs[0][key]},
          {"bars", std::move(bars)}};
}

Json items(const Json& object) {
  Json list = Json::array();
  for (const auto& member : object.items())
    list.push_back({{"key", member.key()}, {"value", member.value()}});
  return list;
}

Json::const_iterator split_at(const Json& list, const std::string& count) {
  return list.begin() + std::min<ptrdiff_t>(std::stoi(count), std::ssize(list));
}

bool is_hash(const std::string& text) {
  return text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

Json filtered_text(const std::string& text, std::string_view name) {
  if (name == "lines") return text;
  if (name == "query") return sys::percent_encoded(text);
  if (name == "http") return sys::is_http_url(text) ? Json(text) : Json();
  if (name == "time") return fmt::format("{} {} UTC", text.substr(0, 10), text.substr(11, 5));
  if (name == "day") return fmt::format("{} {}", text.substr(5, 5), text.substr(11, 5));
  if (name == "short") return is_hash(text) ? text.substr(0, 10) : text;
  if (name == "stem") return text.substr(0, text.find_first_of("*?["));
  throw std::logic_error(fmt::format("a template has the unknown filter {}", name));
}

}  // namespace

Json filtered(const Json& value, std::string_view filter) {
  if (value.is_null()) return value;
  const std::string_view name = filter.substr(0, filter.find(':'));
  const std::string argument(filter.substr(std::min(name.size() + 1, filter.size())));
  if (name == "any") return value.is_number() ? value != 0 : !value.empty();
  if (name == "is") return value == argument;
  if (name == "count") return value.size();
  if (name == "of") return fmt::format("{} {}{}", grouped(value), argument, value == 1 ? "" : "s");
  if (name == "items") return items(value);
  if (name == "reverse") return Json::array_t(value.rbegin(), value.rend());
  if (name == "first") return Json::array_t(value.begin(), split_at(value, argument));
  if (name == "after") return Json::array_t(split_at(value, argument), value.end());
  if (name == "number") return grouped(value);
  if (name == "percent") return fmt::format("{:.{}f}%", 100 * value.get<double>(), value < 0.095 ? 1 : 0);
  if (name == "duration") return sys::duration_text(value);
  if (name == "span") return rough_span(value);
  if (name == "plot") return plot(value, argument);
  return filtered_text(value.get_ref<const std::string&>(), name);
}

}  // namespace pages
