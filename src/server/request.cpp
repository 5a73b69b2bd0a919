#include "server/request.h"

#include <charconv>

namespace server {

std::string Request::text(const std::string& name) const {
  const auto found = parameters.find(name);
  return found == parameters.end() ? "" : found->second;
}

std::string Request::required(const std::string& name) const {
  std::string value = text(name);
  if (value.empty()) refuse(400, "the parameter \"{}\" is missing", name);
  return value;
}

size_t Request::number(const std::string& name, size_t usual, size_t least, size_t most) const {
  const std::string digits = text(name);
  if (digits.empty()) return usual;
  size_t value = 0;
  const auto read = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (read.ec != std::errc() || read.ptr != digits.data() + digits.size() || value < least || value > most)
    refuse(400, R"("{}" must be a whole number from {} to {}, and is "{}")", name, least, most, digits);
  return value;
}

bool Request::says(const std::string& name, std::string_view word) const {
  const std::string value = text(name);
  if (!value.empty() && value != word)
    refuse(400, R"("{}" can only be "{}", and is "{}")", name, word, value);
  return !value.empty();
}

std::string Request::query_with(const std::string& name, const std::string& value) const {
  auto changed = parameters;
  changed[name] = value;
  sys::Strings pairs;
  for (const auto& [key, text] : changed) {
    if (!text.empty()) pairs.push_back(sys::percent_encoded(key) + "=" + sys::percent_encoded(text));
  }
  return "?" + sys::join(pairs, "&");
}

}  // namespace server
