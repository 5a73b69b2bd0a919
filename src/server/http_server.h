#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "server/request.h"

// Carries requests and replies over HTTP. One thread serves all connections and never waits for any, so a
// client that is slow or silent holds no worker. docs/reference/limits.md states the limits.
namespace server {

struct HttpRequest {
  // Its address.
  std::string client;
  std::string method;
  sys::Target target;
  std::string host;
  std::string authorization;
  std::string content_type;
  // Read only in the lane of uploads.
  std::string body;
};

// Each lane has its own places and its own workers, so that none can hold up another.
enum class Lane { upload, token_holder, anyone, health };

class Application {
 public:
  virtual ~Application() = default;

  // These two run on the connections' thread, and must be quick. `admit` may throw a Refusal.
  virtual Lane admit(const HttpRequest& head) const = 0;
  virtual Reply explain(const HttpRequest& head, const Refusal& refusal) const = 0;
  // Runs on a worker of the lane, and does not throw. Uploads have only one.
  virtual Reply answer(const HttpRequest& request) const = 0;
};

// "[::1]" for "::1".
std::string url_host(const std::string& address);

// Serves until a stop is requested, and then finishes the requests in hand. `ready` gets the port.
void serve_http(const std::string& address, int port, const Application& application,
                const std::function<void(int port)>& ready);

}  // namespace server
