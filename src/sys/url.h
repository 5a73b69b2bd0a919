#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace sys {

// Whether the text begins with http:// or https://. Nothing else is ever made a link.
bool is_http_url(std::string_view text);

struct Url {
  // "https://host:port", in lower case and without the scheme's own port.
  std::string origin;
  // Without a closing slash, a query or a fragment; so empty for the root.
  std::string path;
  // In lower case. An IPv6 address keeps its brackets.
  std::string host;

  std::string text() const { return origin + path; }
};

// Throws unless it is http(s)://HOST[:PORT][/PATH], with no user or password. What a path may not hold is
// escaped.
Url parse_url(std::string_view text);

// What a request asks for, decoded. Of a repeated parameter, the first counts.
struct Target {
  std::string path;
  std::map<std::string, std::string> parameters;
};

// Nothing unless it is /PATH[?QUERY]. It may hold what browsers leave unescaped.
std::optional<Target> parse_target(std::string_view text);

// Any bytes as the value of a query's parameter.
std::string percent_encoded(std::string_view bytes);

}  // namespace sys
