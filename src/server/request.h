#pragma once

#include <map>

#include "sys/error.h"
#include "sys/text.h"
#include "sys/url.h"

namespace server {

// A request that cannot be met, with its HTTP status and its cause.
class Refusal : public sys::Error {
 public:
  Refusal(int code, const std::string& cause) : Error(cause), status(code) {}

  int status;
};

template <typename... Args>
[[noreturn]] void refuse(int status, fmt::format_string<Args...> format, Args&&... args) {
  throw Refusal(status, fmt::format(format, std::forward<Args>(args)...));
}

// A GET, decoded. A parameter that is empty, as a form sends it, counts as not given.
struct Request {
  std::string path;
  std::map<std::string, std::string> parameters;
  // Where the user reaches this server.
  sys::Url base;
  // The RUN of a path that begins /runs/RUN.
  std::string run;

  std::string text(const std::string& name) const;
  std::string required(const std::string& name) const;
  size_t number(const std::string& name, size_t usual, size_t least, size_t most) const;
  // Whether the parameter has its one allowed value.
  bool says(const std::string& name, std::string_view word) const;
  // "?..." with one parameter changed.
  std::string query_with(const std::string& name, const std::string& value) const;
};

struct Reply {
  int status = 200;
  std::string type;
  std::string body;
  // The content security policy of a page.
  std::string policy;
};

}  // namespace server
