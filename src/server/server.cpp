#include "server/server.h"

#include <httplib.h>

#include "codec/run_document.h"
#include "report/output.h"
#include "report/style.h"
#include "server/routes.h"
#include "sys/clock.h"
#include "sys/signals.h"

namespace server {
namespace {

// Uploads can hold only half of the threads, so that pages always find one.
constexpr size_t kThreads = 48;
constexpr int kMostUploads = 24;
constexpr time_t kSilenceSeconds = 30;
constexpr size_t kLongestId = 128;
constexpr std::string_view kUploads = "/api/v1/runs/";

bool is_loopback(const std::string& host) {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1) return ntohl(address.s_addr) >> 24U == 127;
  return host == "localhost" || host == "[::1]";
}

std::string url_host(const std::string& address) {
  return sys::contains(address, ":") ? "[" + address + "]" : address;
}

// The library would compress with brotli at its slowest, and repeat the body for each range that is asked.
// It has no setting for either, but it reads both from the request after the handler has run.
void simplify(const httplib::Request& request) {
  auto& own = const_cast<httplib::Request&>(request);
  const bool takes_gzip = sys::contains(own.get_header_value("Accept-Encoding"), "gzip");
  own.headers.erase("Accept-Encoding");
  if (takes_gzip) own.set_header("Accept-Encoding", "gzip");
  own.ranges.clear();
}

void send(Reply reply, httplib::Response& response) {
  response.status = reply.status;
  response.body = std::move(reply.body);
  response.set_header("Content-Type", reply.type);
  response.set_header(
      "Content-Security-Policy",
      (reply.policy.empty() ? "default-src 'none'" : reply.policy) + "; frame-ancestors 'none'");
  response.set_header("X-Content-Type-Options", "nosniff");
  response.set_header("Referrer-Policy", "no-referrer");
  response.set_header("Cache-Control", "no-cache");
  if (reply.status == 401) response.set_header("WWW-Authenticate", R"(Basic realm="dejaroc")");
  if (reply.status == 405) response.set_header("Allow", "GET, HEAD");
  if (reply.status == 503) response.set_header("Retry-After", "1");
}

void log(const std::string& line) {
  report::print(stderr, fmt::format("{} {}\n", sys::utc_text(sys::wall_time()),
                                    sys::printable(sys::shorten(line, 1000))));
}

class CountGuard {
 public:
  explicit CountGuard(std::atomic<int>& count) : count_(count), place_(++count) {}
  CountGuard(const CountGuard&) = delete;
  CountGuard& operator=(const CountGuard&) = delete;
  ~CountGuard() { --count_; }

  int place() const { return place_; }

 private:
  std::atomic<int>& count_;
  int place_;
};

class Service {
 public:
  explicit Service(const Options& options) : options_(options), kept_open_(options.database) {
    if (!options.public_url.empty()) public_url_ = sys::parse_url(options.public_url);
  }

  // Everything but an upload is answered here, before the library reads any body.
  httplib::Server::HandlerResponse route(const httplib::Request& http, httplib::Response& response) const {
    simplify(http);
    if (http.method == "PUT" && http.path.starts_with(kUploads) &&
        http.path.size() <= kUploads.size() + kLongestId)
      return httplib::Server::HandlerResponse::Unhandled;
    answer(http, response, [&](Request& request) {
      if (http.method != "GET" && http.method != "HEAD")
        refuse(405, "{} is not allowed here; an upload is PUT {}ID, with an id of up to {} bytes",
               http.method, kUploads, kLongestId);
      if (request.path != kHealthPath) {
        request.base = base_of(http);
        options_.access.require_reader(http.get_header_value("Authorization"));
      }
      return get(store::Database(options_.database), request);
    });
    return httplib::Server::HandlerResponse::Handled;
  }

  void upload(const httplib::Request& http, httplib::Response& response,
              const httplib::ContentReader& reader) {
    answer(http, response, [&](const Request& /*request*/) {
      const CountGuard waiting(uploads_);
      try {
        options_.access.require_uploader(http.get_header_value("Authorization"));
        if (waiting.place() > kMostUploads) refuse(503, "{} uploads are already under way", kMostUploads);
      } catch (const Refusal&) {
        // A client that is still sending would see a broken connection, and not the cause.
        if (waiting.place() <= kMostUploads) read_body(http, reader, nullptr);
        throw;
      }
      std::string body;
      if (const auto refusal = read_body(http, reader, &body)) throw Refusal(*refusal);
      // One at a time: that bounds the memory, and leaves the other cores to the pages.
      const std::lock_guard lock(storing_);
      Reply reply = put(store::Database(options_.database), http.path.substr(kUploads.size()), body);
      log(fmt::format("upload from {}: {}", http.remote_addr, sys::trim(reply.body)));
      return reply;
    });
  }

  // What the library refuses by itself has no body.
  void explain(const httplib::Request& http, httplib::Response& response) const {
    if (!response.body.empty()) return;
    simplify(http);
    answer(http, response, [&](const Request& /*request*/) -> Reply {
      refuse(response.status, "{}",
             response.status == 414 ? "the URL is too long" : "the request is malformed");
    });
  }

 private:
  template <typename Handle>
  void answer(const httplib::Request& http, httplib::Response& response, Handle handle) const {
    Request request{http.path, {http.params.begin(), http.params.end()}, public_url_.value_or(sys::Url())};
    try {
      send(handle(request), response);
    } catch (const Refusal& refusal) {
      if (http.method == "PUT")
        log(fmt::format("upload from {} refused: {}", http.remote_addr, refusal.what()));
      send(error_reply(request, refusal), response);
    } catch (const std::exception& error) {
      log(fmt::format("error: {} {}: {}", http.method, http.path, error.what()));
      send(error_reply(request, {500, "the server failed; its log has the cause"}), response);
    }
  }

  static std::optional<Refusal> read_body(const httplib::Request& http, const httplib::ContentReader& reader,
                                          std::string* body) {
    const Refusal too_large(
        413, fmt::format("an upload may have {} MB at most", codec::kLargestDocument / sys::kMegabyte));
    if (http.is_multipart_form_data()) return Refusal(415, "an upload is one zstd document, and not a form");
    if (!http.has_header("Content-Length") && !http.has_header("Transfer-Encoding"))
      return Refusal(411, "an upload needs a Content-Length");
    if (std::strtoull(http.get_header_value("Content-Length").c_str(), nullptr, 10) > codec::kLargestDocument)
      return too_large;
    size_t received = 0;
    const bool whole = reader([&](const char* data, size_t size) {
      if (body != nullptr) body->append(data, size);
      return (received += size) <= codec::kLargestDocument;
    });
    if (whole) return std::nullopt;
    return received > codec::kLargestDocument ? too_large : Refusal(400, "the upload is cut off");
  }

  // A web site can point a name of its own at 127.0.0.1, so a server on loopback answers only to names
  // that it knows.
  sys::Url base_of(const httplib::Request& http) const {
    sys::Url asked;
    try {
      asked = sys::parse_url("http://" + http.get_header_value("Host"));
    } catch (const sys::Error&) {
      refuse(400, "the Host header names no host");
    }
    const bool known = is_loopback(asked.host) || (public_url_ && public_url_->host == asked.host);
    if (!known && is_loopback(url_host(options_.address)))
      refuse(403, "this server is not known as {}; behind a reverse proxy, start it with --public-url",
             asked.host);
    return public_url_.value_or(sys::Url{.origin = asked.origin, .host = asked.host});
  }

  const Options& options_;
  // Each request opens the database anew. While this stays open, none of them is the last to close it,
  // which would cost a checkpoint.
  store::Database kept_open_;
  std::optional<sys::Url> public_url_;
  std::atomic<int> uploads_ = 0;
  std::mutex storing_;
};

int bind_port(httplib::Server& http, const Options& options) {
  auto listener = std::make_shared<int>(-1);
  // The library's SO_REUSEPORT would let a second server share the port unnoticed.
  http.set_socket_options([listener](int socket) {
    const int yes = 1;
    setsockopt(*listener = socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  errno = EADDRNOTAVAIL;
  int port = options.port;
  if (port == 0 ? (port = http.bind_to_any_port(options.address)) < 0
                : !http.bind_to_port(options.address, port))
    sys::fail_errno("listen on", fmt::format("{}:{}", url_host(options.address), options.port));
  // Its backlog of 5 would make a burst of clients wait a second each.
  listen(*listener, SOMAXCONN);
  return port;
}

}  // namespace

void serve(const Options& options, const std::function<void(const std::string& url)>& ready) {
  Service service(options);
  httplib::Server http;
  http.new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
  // An idle connection would hold a thread, and a body that was refused unread would pass for a request.
  http.set_keep_alive_max_count(1);
  http.set_tcp_nodelay(true);
  http.set_read_timeout(kSilenceSeconds);
  http.set_write_timeout(kSilenceSeconds);
  http.set_pre_routing_handler(
      [&](const auto& request, auto& response) { return service.route(request, response); });
  http.Put(R"([\s\S]*)",
           [&](const httplib::Request& request, httplib::Response& response,
               const httplib::ContentReader& reader) { service.upload(request, response, reader); });
  http.set_error_handler(httplib::Server::Handler(
      [&](const auto& request, auto& response) { service.explain(request, response); }));

  const int port = bind_port(http, options);
  sys::catch_stop_signals();
  ready(fmt::format("http://{}:{}", url_host(options.address), port));
  const std::jthread stopper([&](const std::stop_token& done) {
    while (!done.stop_requested() && !(sys::stop_requested() && http.is_running())) sys::sleep_for(0.05);
    http.stop();
  });
  if (!http.listen_after_bind() && !sys::stop_requested()) sys::fail("cannot take connections any more");
}

}  // namespace server
