#include "sys/url.h"

#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/pchars.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <cctype>
#include <charconv>

#include "sys/error.h"
#include "sys/text.h"

namespace sys {
namespace {

namespace urls = boost::urls;

bool starts_with_escape(std::string_view text) {
  const auto is_hex = [](unsigned char c) { return std::isxdigit(c) != 0; };
  return text.size() >= 3 && text[0] == '%' && is_hex(text[1]) && is_hex(text[2]);
}

// People paste what a browser shows, such as a branch with an umlaut, and the parser takes only RFC 3986.
std::string escaped_path(std::string_view text) {
  std::string escaped;
  for (; !text.empty(); text.remove_prefix(1)) {
    const bool allowed = urls::pchars(text[0]) || text[0] == '/' || starts_with_escape(text);
    escaped += allowed ? std::string(1, text[0]) : percent_encoded(text.substr(0, 1));
  }
  return escaped;
}

std::string with_path_escaped(std::string_view text) {
  const size_t path = std::min(text.find('/', std::string_view("https://").size()), text.size());
  return std::string(text.substr(0, path)) + escaped_path(text.substr(path));
}

// Empty unless it is an address or a plain name. The RFC also allows quotes and escapes, which no host has.
std::string host_of(const urls::url_view& url) {
  const std::string host = lower(url.encoded_host());
  const bool plain = url.host_type() == urls::host_type::ipv6 ||
                     std::all_of(host.begin(), host.end(), urls::unreserved_chars);
  return plain ? host : "";
}

}  // namespace

bool is_http_url(std::string_view text) {
  const std::string start = lower(text.substr(0, 8));
  return start.starts_with("http://") || start.starts_with("https://");
}

Url parse_url(std::string_view text) {
  text = trim(text);
  // What comes before an @ may be a secret.
  const std::string shown = contains(text, "@") ? "the URL" : fmt::format("\"{}\"", text);
  if (!is_http_url(text)) fail("{} is not a URL that begins with http:// or https://", shown);
  const std::string strict = with_path_escaped(text.substr(0, text.find_first_of("?#")));
  const auto parts = urls::parse_uri(strict);
  // Boost 1.81 takes whatever follows a valid host and port for the path, as in http://a:1:2.
  if (!parts || !(parts->encoded_path().empty() || parts->is_path_absolute()))
    fail("{} has no valid host and port", shown);
  if (parts->has_userinfo()) fail("a URL may not hold a user or a password; set DEJAROC_TOKEN");

  const std::string scheme = lower(parts->scheme());
  Url url{.path = std::string(parts->encoded_path()), .host = host_of(*parts)};
  if (url.host.empty()) fail("{} names no host", shown);
  url.origin = fmt::format("{}://{}", scheme, url.host);
  if (parts->has_port()) {
    // Boost's own port_number() wraps around for some that are too large.
    uint16_t port = 0;
    std::from_chars(parts->port().begin(), parts->port().end(), port);
    if (port == 0) fail("{} has no valid port", shown);
    if (port != (scheme == "https" ? 443 : 80)) url.origin += fmt::format(":{}", port);
  }
  while (url.path.ends_with('/')) url.path.pop_back();
  return url;
}

std::optional<Target> parse_target(std::string_view text) {
  text = text.substr(0, text.find('#'));
  const size_t mark = text.find('?');
  std::string strict = escaped_path(text.substr(0, mark));
  if (mark != std::string_view::npos) strict += "?" + escaped_path(text.substr(mark + 1));
  const auto parts = urls::parse_origin_form(strict);
  if (!parts) return std::nullopt;
  Target target{.path = parts->path()};
  urls::encoding_opts as_forms_do;
  as_forms_do.space_as_plus = true;
  for (const auto parameter : parts->encoded_params())
    target.parameters.emplace(parameter.key.decode(as_forms_do), parameter.value.decode(as_forms_do));
  return target;
}

std::string percent_encoded(std::string_view bytes) {
  // A slash is allowed in a query, and links to test files read better with it.
  return urls::encode(bytes, urls::unreserved_chars + '/');
}

}  // namespace sys
