#pragma once

#include <functional>

#include "server/access.h"
#include "sys/error.h"

namespace server {

struct Options {
  fs::path database;
  std::string address = "127.0.0.1";
  // 0 takes any that is free.
  int port = 8080;
  std::string public_url;
  Access access;
};

// Serves until SIGINT or SIGTERM, and then finishes the requests in hand. `ready` gets the URL once
// connections are taken.
void serve(const Options& options, const std::function<void(const std::string& url)>& ready);

}  // namespace server
