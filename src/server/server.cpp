#include "server/server.h"

#include <arpa/inet.h>
#include <sys/stat.h>
#include <unistd.h>

#include <optional>

#include "report/output.h"
#include "server/http_server.h"
#include "server/routes.h"
#include "sys/clock.h"

namespace server {
namespace {

constexpr size_t kLongestId = 128;
constexpr std::string_view kUploads = "/api/v1/runs/";

bool is_loopback(const std::string& host) {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1) return ntohl(address.s_addr) >> 24U == 127;
  return host == "localhost" || host == "[::1]";
}

void log(const std::string& line) {
  report::print(stderr, fmt::format("{} {}\n", sys::utc_text(sys::wall_time()),
                                    sys::printable(sys::shorten(line, 1000))));
}

// Such a database is opened so that its owner notices nothing.
bool is_only_ours_to_read(const fs::path& database) {
  struct stat info {};
  if (stat(database.c_str(), &info) != 0) return false;
  return info.st_uid != geteuid() || access(database.c_str(), W_OK) != 0 ||
         access(fs::canonical(database).parent_path().c_str(), W_OK) != 0;
}

class Service final : public Application {
 public:
  explicit Service(const Options& options)
      : options_(options),
        only_reads_(options.access.upload_token.empty() && is_only_ours_to_read(options.database)) {
    if (store::Database database = open_database(); !only_reads_) kept_open_.emplace(std::move(database));
    if (!options.public_url.empty()) public_url_ = sys::parse_url(options.public_url);
  }

  Lane admit(const HttpRequest& head) const override {
    const std::string& path = head.target.path;
    if (head.method == "PUT" && path.starts_with(kUploads) && path.size() <= kUploads.size() + kLongestId) {
      options_.access.require_uploader(head.authorization);
      if (head.content_type.starts_with("multipart/form-data"))
        refuse(415, "an upload is one zstd document, and not a form");
      return Lane::upload;
    }
    if (head.method != "GET" && head.method != "HEAD")
      refuse(405, "{} is not allowed here; an upload is PUT {}ID, with an id of up to {} bytes", head.method,
             kUploads, kLongestId);
    if (path == kHealthPath) return Lane::health;
    require_known_host(head);
    options_.access.require_reader(head.authorization);
    return options_.access.shows_token(head.authorization) ? Lane::token_holder : Lane::anyone;
  }

  Reply explain(const HttpRequest& head, const Refusal& refusal) const override {
    if (head.method == "PUT") log(fmt::format("upload from {} refused: {}", head.client, refusal.what()));
    return error_reply({.path = head.target.path, .base = public_url_.value_or(sys::Url())}, refusal);
  }

  Reply answer(const HttpRequest& http) const override {
    const auto& [path, parameters] = http.target;
    try {
      const store::Database database = open_database();
      if (http.method != "PUT") return get(database, {path, parameters, base_of(http)});
      Reply reply = put(database, path.substr(kUploads.size()), http.body);
      log(fmt::format("upload from {}: {}", http.client, sys::trim(reply.body)));
      return reply;
    } catch (const Refusal& refusal) {
      return explain(http, refusal);
    } catch (const std::exception& error) {
      log(fmt::format("error: {} {}: {}", http.method, path, error.what()));
      return explain({.target = http.target}, {500, "the server failed; its log has the cause"});
    }
  }

 private:
  store::Database open_database() const {
    return only_reads_ ? store::Database::for_reading(options_.database) : store::Database(options_.database);
  }

  static sys::Url asked_host(const HttpRequest& http) {
    try {
      const sys::Url asked = sys::parse_url("http://" + http.host);
      return {.origin = asked.origin, .host = asked.host};
    } catch (const sys::Error&) {
      refuse(400, "the Host header names no host");
    }
  }

  // A web site can point a name of its own at 127.0.0.1, so a server on loopback answers only to names
  // that it knows.
  void require_known_host(const HttpRequest& http) const {
    const std::string host = asked_host(http).host;
    const bool known = is_loopback(host) || (public_url_ && public_url_->host == host);
    if (!known && is_loopback(url_host(options_.address)))
      refuse(403, "this server is not known as {}; behind a reverse proxy, start it with --public-url", host);
  }

  sys::Url base_of(const HttpRequest& http) const {
    if (http.target.path == kHealthPath) return {};
    return public_url_ ? *public_url_ : asked_host(http);
  }

  const Options& options_;
  bool only_reads_;
  // Each request opens the database anew. While this stays open, none of them is the last to close it,
  // which would cost a checkpoint.
  std::optional<store::Database> kept_open_;
  std::optional<sys::Url> public_url_;
};

}  // namespace

void serve(const Options& options, const std::function<void(const std::string& url)>& ready) {
  serve_http(options.address, options.port, Service(options),
             [&](int port) { ready(fmt::format("http://{}:{}", url_host(options.address), port)); });
}

}  // namespace server
