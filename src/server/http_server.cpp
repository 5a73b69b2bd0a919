#include "server/http_server.h"

#include <malloc.h>
#include <sys/resource.h>
#include <zlib.h>

#include <array>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <chrono>
#include <memory>
#include <utility>

#include "codec/run_document.h"
#include "server/places.h"
#include "sys/signals.h"

namespace server {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using Response = http::response<http::string_body>;

constexpr size_t kMostConnections = 512;
constexpr size_t kMostUnsentBytes = 64 * sys::kMegabyte;
constexpr uint32_t kLongestHead = 32 * 1024;
constexpr size_t kLongestTarget = 8192;
// The kernel would otherwise keep megabytes for each client that does not read.
constexpr int kStrangersSendBuffer = 256 * 1024;
constexpr std::chrono::seconds kTimeForHead{10};
constexpr std::chrono::seconds kSilence{30};
constexpr std::chrono::seconds kTimeToLeave{60};
constexpr std::chrono::milliseconds kTick{50};

std::string gzipped(std::string text) {
  constexpr int kGzipWindow = MAX_WBITS + 16;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kGzipWindow, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  deflate(&stream, Z_FINISH);
  deflateEnd(&stream);
  return packed.substr(0, stream.total_out);
}

Response response_of(Reply reply, bool takes_gzip) {
  Response response;
  response.result(reply.status);
  response.keep_alive(false);
  const bool packs = takes_gzip && reply.type != "application/zstd";
  response.body() = packs ? gzipped(std::move(reply.body)) : std::move(reply.body);
  response.content_length(response.body().size());
  if (packs) response.set("Content-Encoding", "gzip");
  response.set("Content-Type", reply.type);
  response.set("Content-Security-Policy",
               (reply.policy.empty() ? "default-src 'none'" : reply.policy) + "; frame-ancestors 'none'");
  response.set("X-Content-Type-Options", "nosniff");
  response.set("Referrer-Policy", "no-referrer");
  response.set("Cache-Control", "no-cache");
  if (reply.status == 401) response.set("WWW-Authenticate", R"(Basic realm="dejaroc")");
  if (reply.status == 405) response.set("Allow", "GET, HEAD");
  if (reply.status == 503) response.set("Retry-After", "1");
  return response;
}

Refusal too_large() {
  return {413, fmt::format("an upload may have {} MB at most", codec::kLargestDocument / sys::kMegabyte)};
}

// The other half is for the database.
size_t most_connections() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  return std::min<size_t>(kMostConnections, files.rlim_cur / 2);
}

// glibc keeps what a thread has freed for that thread, so each worker would keep the memory of the largest
// view that it ever made. With no fast bins and fixed thresholds, malloc_trim can give all of it back.
// NOLINTBEGIN(concurrency-mt-unsafe): no worker has started yet.
void make_memory_returnable() {
  constexpr int kKeptBytes = 1 << 20;
  mallopt(M_MXFAST, 0);
  mallopt(M_TRIM_THRESHOLD, kKeptBytes);
  mallopt(M_MMAP_THRESHOLD, kKeptBytes);
}
// NOLINTEND(concurrency-mt-unsafe)

// What the connections share. It outlives them, since they live in the handlers of `network`.
struct Shared {
  const Application& application;
  Places places{most_connections(), kMostUnsentBytes};
  bool stopping = false;
  asio::io_context network{1};
  // By lane. Uploads are stored one at a time, which bounds the memory and leaves cores to the pages.
  std::array<asio::thread_pool, 4> workers{asio::thread_pool(1), asio::thread_pool(4), asio::thread_pool(4),
                                           asio::thread_pool(1)};
};

// One request and its reply. Whatever it waits for keeps it alive.
class Connection final : public Occupant, public std::enable_shared_from_this<Connection> {
 public:
  Connection(Shared& shared, tcp::socket socket) : shared_(shared), stream_(std::move(socket)) {
    error_code ignored;
    client = request_.client = stream_.socket().remote_endpoint(ignored).address().to_string();
    stream_.socket().set_option(tcp::no_delay(true), ignored);
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() override { shared_.places.leave(*this); }

  void start() {
    parser_.header_limit(kLongestHead);
    // The token is looked at first.
    parser_.body_limit(UINT64_MAX);
    stream_.expires_after(kTimeForHead);
    http::async_read_header(stream_, buffer_, parser_, then(&Connection::on_head));
    shared_.places.enter(*this);
  }

  void close() override {
    shared_.places.leave(*this);
    stream_.close();
  }

 private:
  using Step = void (Connection::*)(error_code);

  std::function<void(error_code, size_t)> then(Step step) {
    return [self = shared_from_this(), step](error_code error, size_t /*bytes*/) {
      if (self->stream_.socket().is_open()) (*self.*step)(error);
    };
  }

  void on_head(error_code error) {
    if (error == http::error::end_of_stream) return;
    try {
      read_head(error);
      const Lane wanted = shared_.application.admit(request_);
      if (wanted == Lane::upload && !parser_.chunked()) {
        if (!parser_.content_length()) refuse(411, "an upload needs a Content-Length");
        if (*parser_.content_length() > codec::kLargestDocument) throw too_large();
      }
      shared_.places.admit(*this, wanted);
    } catch (const Refusal& refusal) {
      turn_away(refusal);
      return;
    }
    if (lane == Lane::upload) {
      ask_for_body();
    } else {
      work();
    }
  }

  void read_head(error_code error) {
    const auto& head = parser_.get();
    const std::string_view unread(static_cast<const char*>(buffer_.data().data()), buffer_.size());
    const bool too_long = error == http::error::header_limit || error == http::error::buffer_overflow;
    const size_t target = too_long && head.target().empty() ? unread.find('\n') : head.target().size();
    if (target > kLongestTarget) refuse(414, "the URL is too long");
    request_.method = std::string(head.method_string());
    if (!head.target().empty()) {
      auto parsed = sys::parse_target(std::string(head.target()));
      if (!parsed) refuse(400, "the URL is malformed");
      request_.target = std::move(*parsed);
    }
    if (too_long) refuse(431, "the headers may have {} kB at most", kLongestHead / 1024);
    if (error) refuse(400, "the request is malformed");
    request_.host = std::string(head[http::field::host]);
    request_.authorization = std::string(head[http::field::authorization]);
    request_.content_type = std::string(head[http::field::content_type]);
    takes_gzip_ = sys::contains(std::string(head[http::field::accept_encoding]), "gzip");
  }

  void ask_for_body() {
    parser_.body_limit(codec::kLargestDocument);
    buffer_.reserve(buffer_.max_size());
    if (!boost::beast::iequals(parser_.get()[http::field::expect], "100-continue")) {
      on_body({});
      return;
    }
    constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";
    stream_.expires_after(kSilence);
    asio::async_write(stream_, asio::buffer(kContinue), then(&Connection::on_body));
  }

  void on_body(error_code error) {
    if (error) {
      std::string().swap(parser_.get().body());
      turn_away(error == http::error::body_limit ? too_large() : Refusal(400, "the upload is cut off"));
    } else if (parser_.is_done()) {
      work();
    } else {
      stream_.expires_after(kSilence);
      http::async_read_some(stream_, buffer_, parser_, then(&Connection::on_body));
    }
  }

  void work() {
    asio::post(shared_.workers.at(static_cast<size_t>(lane.value_or(Lane::anyone))),
               [self = shared_from_this(), busy = asio::make_work_guard(shared_.network)]() mutable {
                 self->answer();
                 // The connection must end on the network's thread.
                 asio::post(busy.get_executor(), [self = std::move(self)] { self->send(); });
                 malloc_trim(0);
               });
  }

  void answer() {
    HttpRequest request = request_;
    request.body = std::move(parser_.get().body());
    response_ = response_of(shared_.application.answer(request), takes_gzip_);
  }

  void turn_away(const Refusal& refusal) {
    response_ = response_of(shared_.application.explain(request_, refusal), false);
    send();
  }

  void send() {
    if (request_.method == "HEAD") std::string().swap(response_.body());
    error_code ignored;
    if (!trusted) stream_.socket().set_option(tcp::socket::send_buffer_size(kStrangersSendBuffer), ignored);
    shared_.places.hold_reply(*this, sizeof response_ + response_.body().size());
    serializer_.emplace(response_);
    on_sent({});
  }

  void on_sent(error_code error) {
    if (error || !serializer_) return;
    shared_.places.note_progress(*this);
    if (!serializer_->is_done()) {
      stream_.expires_after(kSilence);
      http::async_write_some(stream_, *serializer_, then(&Connection::on_sent));
      return;
    }
    serializer_.reset();
    std::string().swap(response_.body());
    unsent_bytes = 0;
    trusted = false;
    if (shared_.stopping) return;
    stream_.socket().shutdown(tcp::socket::shutdown_send, error);
    stream_.expires_after(kTimeToLeave);
    on_discarded(error);
  }

  // A client that is still sending would see a broken connection, and not the reply.
  void on_discarded(error_code error) {
    if (error) return;
    buffer_.clear();
    stream_.async_read_some(buffer_.prepare(kLongestHead), then(&Connection::on_discarded));
  }

  Shared& shared_;
  boost::beast::tcp_stream stream_;
  boost::beast::flat_buffer buffer_{kLongestHead};
  http::request_parser<http::string_body> parser_;
  HttpRequest request_;
  bool takes_gzip_ = false;
  Response response_;
  std::optional<http::response_serializer<http::string_body>> serializer_;
};

class Listener {
 public:
  Listener(Shared& shared, const std::string& address, int port) : shared_(shared) {
    error_code unresolved;
    int cause = EADDRNOTAVAIL;
    for (const auto& found :
         tcp::resolver(shared.network)
             .resolve(address, std::to_string(port), tcp::resolver::passive, unresolved)) {
      try {
        acceptor_ = tcp::acceptor(shared.network, found.endpoint());
        return;
      } catch (const boost::system::system_error& error) {
        cause = error.code().value();
      }
    }
    errno = cause;
    sys::fail_errno("listen on", fmt::format("{}:{}", url_host(address), port));
  }

  int port() const { return acceptor_.local_endpoint().port(); }

  // Also takes up accepting again after an error, such as a lack of descriptors.
  void tick() {
    if (sys::stop_requested()) {
      shared_.stopping = true;
      acceptor_.close();
      shared_.places.close_idle();
      return;
    }
    if (!accepting_) accept();
    timer_.expires_after(kTick);
    timer_.async_wait(std::function([this](error_code /*error*/) { tick(); }));
  }

 private:
  void accept() {
    accepting_ = true;
    acceptor_.async_accept(std::function([this](error_code error, tcp::socket socket) {
      accepting_ = false;
      if (error || shared_.stopping) return;
      std::make_shared<Connection>(shared_, std::move(socket))->start();
      accept();
    }));
  }

  Shared& shared_;
  tcp::acceptor acceptor_{shared_.network};
  asio::steady_timer timer_{shared_.network};
  bool accepting_ = false;
};

}  // namespace

std::string url_host(const std::string& address) {
  return sys::contains(address, ":") ? "[" + address + "]" : address;
}

void serve_http(const std::string& address, int port, const Application& application,
                const std::function<void(int port)>& ready) {
  make_memory_returnable();
  Shared shared{application};
  Listener listener(shared, address, port);
  sys::catch_stop_signals();
  ready(listener.port());
  listener.tick();
  shared.network.run();
}

}  // namespace server
