#include "sys/url.h"

#include <cctype>
#include <charconv>

#include "sys/error.h"
#include "sys/text.h"

namespace sys {
namespace {

bool is_alphanumeric_or(char c, std::string_view others) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains(others, {&c, 1});
}

size_t end_of_host(std::string_view authority) {
  const size_t end = authority.starts_with('[') ? authority.find(']') + 1 : authority.find(':');
  return std::min(end, authority.size());
}

bool is_host(std::string_view host) {
  const bool bracketed = host.starts_with('[');
  if (bracketed) host = host.substr(1, host.size() - 2);
  return !host.empty() && std::all_of(host.begin(), host.end(),
                                      [&](char c) { return is_alphanumeric_or(c, bracketed ? ":" : "-._"); });
}

}  // namespace

bool is_http_url(std::string_view text) {
  const std::string start = lower(text.substr(0, 8));
  return start.starts_with("http://") || start.starts_with("https://");
}

std::string Url::host() const {
  const std::string authority = origin.substr(origin.find("://") + 3);
  return authority.substr(0, end_of_host(authority));
}

Url parse_url(std::string_view text) {
  text = trim(text);
  if (!is_http_url(text)) fail("\"{}\" is not a URL that begins with http:// or https://", text);
  text = text.substr(0, text.find_first_of("?#"));
  const size_t begin = text.find("://") + 3;
  const size_t end = std::min(text.find('/', begin), text.size());
  const std::string_view authority = text.substr(begin, end - begin);
  // The text is not repeated, since it may hold a secret.
  if (contains(authority, "@")) fail("a URL may not hold a user or a password; set DEJAROC_TOKEN");

  const std::string_view host = authority.substr(0, end_of_host(authority));
  if (!is_host(host)) fail("\"{}\" names no host", text);
  Url url{.origin = lower(text.substr(0, begin + host.size())), .path = std::string(text.substr(end))};
  if (const std::string_view rest = authority.substr(host.size()); !rest.empty()) {
    uint16_t port = 0;
    const auto read = std::from_chars(rest.begin() + 1, rest.end(), port);
    if (rest[0] != ':' || read.ptr != rest.end() || port == 0) fail("\"{}\" has no valid port", text);
    if (port != (url.origin.starts_with("https") ? 443 : 80)) url.origin += fmt::format(":{}", port);
  }
  while (url.path.ends_with('/')) url.path.pop_back();
  return url;
}

std::string percent_encoded(std::string_view bytes) {
  std::string text;
  for (const char c : bytes) {
    text += is_alphanumeric_or(c, "-._/") ? std::string(1, c)
                                          : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return text;
}

}  // namespace sys
