#include "archive/remote.h"

#include <httplib.h>

#include <cmath>
#include <csignal>
#include <thread>

#include "codec/model_json.h"
#include "codec/run_document.h"
#include "judge/matcher.h"
#include "store/run_names.h"
#include "sys/clock.h"
#include "sys/environment.h"
#include "sys/url.h"
#include "sys/waiting.h"

namespace archive {
namespace {

constexpr double kConnectSeconds = 10;
// The server stores one upload at a time, so an answer may wait for others.
constexpr double kAnswerSeconds = 120;
constexpr double kLongestPause = 30;

struct Call {
  sys::Url server;
  std::string token;
  httplib::Request request;
  int retries = 3;
};

struct Answer {
  // 0 if none came; the body is then the reason.
  int status = 0;
  std::string body;
  std::string location;
  bool worth_retrying = false;

  bool ok() const { return status == 200 || status == 201; }
};

std::string reason_for(httplib::Error error) {
  switch (error) {
    case httplib::Error::Connection: return "cannot connect";
    case httplib::Error::ConnectionTimeout: return "cannot connect in time";
    case httplib::Error::Read: return "no answer came";
    case httplib::Error::Write: return "the connection broke";
    case httplib::Error::Canceled: return "the answer is larger than any run";
    case httplib::Error::SSLConnection: return "the TLS handshake failed";
    case httplib::Error::SSLServerVerification:
      return "its certificate is not trusted; SSL_CERT_FILE names a file of authorities";
    default: return httplib::to_string(error);
  }
}

Answer send_once(const Call& call, const sys::Wait& wait) {
  const auto limit = [&](double most) {
    return std::chrono::milliseconds(std::lround(1000 * std::clamp(wait.seconds_left(), 0.1, most)));
  };
  httplib::Client client(call.server.origin);
  client.set_connection_timeout(limit(kConnectSeconds));
  client.set_read_timeout(limit(kAnswerSeconds));
  client.set_write_timeout(limit(kAnswerSeconds));
  // Those limits are for each piece, so a server that answers slowly would outlast them.
  const std::jthread watcher([&](const std::stop_token& done) {
    for (; !done.stop_requested(); sys::sleep_for(0.01)) {
      if (wait.is_over()) client.stop();
    }
  });
  if (!call.token.empty()) client.set_bearer_token_auth(call.token);

  Answer answer;
  httplib::Request request = call.request;
  request.content_receiver = [&](const char* data, size_t size, uint64_t /*offset*/, uint64_t /*total*/) {
    answer.body.append(data, size);
    return answer.body.size() <= codec::kLargestDocument;
  };
  const httplib::Result result = client.send(request);
  if (!result) {
    const bool lasting =
        sys::has(std::array{httplib::Error::SSLServerVerification, httplib::Error::Canceled}, result.error());
    return {.body = reason_for(result.error()), .worth_retrying = !lasting};
  }
  answer.status = result->status;
  answer.location = result->get_header_value("Location");
  answer.worth_retrying = sys::has(std::array{408, 429, 500, 502, 503, 504}, answer.status);
  return answer;
}

Answer send(const Call& call) {
  (void)std::signal(SIGPIPE, SIG_IGN);
  const sys::Wait wait(INFINITY);
  double pause = 1;
  for (int retry = 0;; ++retry, pause = std::min(2 * pause, kLongestPause)) {
    Answer answer = send_once(call, wait);
    if (!answer.worth_retrying || retry == call.retries || wait.seconds_left() < pause || !wait.sleep(pause))
      return answer;
  }
}

std::string complaint_in(const Answer& answer) {
  if (answer.status == 0) return answer.body;
  if (!answer.location.empty())
    return fmt::format("it redirects to {}; give the URL that it has now", answer.location);
  try {
    const std::string cause = codec::parse(answer.body, "the answer").at("error");
    return fmt::format("{} (HTTP {})", sys::shorten(cause, 500), answer.status);
  } catch (const std::exception&) {
    return fmt::format("HTTP {}, in an answer that is not dejaroc's", answer.status);
  }
}

bool is_own_server(const sys::Url& url) {
  const auto names_it = [&](const char* variable) {
    const auto value = sys::variable(variable);
    return value && sys::parse_url(*value).origin == url.origin;
  };
  return names_it("DEJAROC_SERVER") || names_it("DEJAROC_UPLOAD");
}

constexpr std::string_view kRuns = "/runs/";
constexpr std::string_view kApi = "/api/v1";

// The URL of any page of a run.
struct RunUrl {
  explicit RunUrl(const std::string& url) : server(sys::parse_url(url)) {
    std::string& path = server.path;
    const size_t at = path.find(kRuns);
    if (at == std::string::npos) sys::fail("{} is not a run's URL, which ends in /runs/ID", url);
    name = path.substr(at + kRuns.size());
    if (!store::branch_named_by(name)) name = name.substr(0, name.find('/'));
    path.resize(path.substr(0, at).ends_with(kApi) ? at - kApi.size() : at);
  }

  sys::Url server;
  std::string name;
};

// `target` is what follows /runs/ in the API of the URL's server.
Answer get(const std::string& url, const std::string& target, int retries) {
  Call call{.server = RunUrl(url).server, .retries = retries};
  const bool trusted = is_own_server(call.server);
  if (trusted) call.token = find_token(sys::variable("DEJAROC_TOKEN_FILE").value_or(""));
  call.request.method = "GET";
  call.request.path = fmt::format("{}{}{}{}", call.server.path, kApi, kRuns, target);
  Answer answer = send(call);
  if (answer.status == 401 && !trusted) {
    sys::fail("{0} needs a token; if DEJAROC_TOKEN is meant for that server, set DEJAROC_SERVER={0}",
              call.server.origin);
  }
  return answer;
}

}  // namespace

std::string find_token(const fs::path& file) {
  std::string token(sys::trim(file.empty() ? sys::variable("DEJAROC_TOKEN").value_or("")
                                           : sys::read_text(file, sys::kMegabyte)));
  const std::string source = file.empty() ? "DEJAROC_TOKEN" : file.native();
  if (token.empty() && !file.empty()) sys::fail("the token file {} is empty", source);
  constexpr size_t kLongestToken = 1024;
  // The HTTP library takes a percent sign in a header for an escape.
  const auto fits = [](char c) { return c > ' ' && c <= '~' && c != '%'; };
  if (token.size() > kLongestToken || !std::ranges::all_of(token, fits))
    sys::fail("{} must hold one word of ASCII with no %, such as `openssl rand -hex 32` prints", source);
  return token;
}

Receipt upload_run(const model::Run& run, const store::LogSource& logs, const Destination& destination) {
  Call call{.server = sys::parse_url(destination.url),
            .token = find_token(destination.token_file),
            .retries = destination.retries};
  if (call.token.empty())
    sys::fail("an upload needs the server's token; set DEJAROC_TOKEN or give --token-file");
  codec::PackedRun packed = codec::encode_document(run, store::kept_names(run), logs);
  if (packed.bytes.size() > codec::kLargestDocument)
    sys::fail("run {} is larger than the limit of {} MB for an upload", run.id,
              codec::kLargestDocument / sys::kMegabyte);
  call.request.method = "PUT";
  call.request.path = fmt::format("{}/api/v1/runs/{}", call.server.path, run.id);
  call.request.set_header("Content-Type", "application/zstd");
  call.request.body = std::move(packed.bytes);

  const Answer answer = send(call);
  if (!answer.ok()) sys::fail("cannot upload to {}: {}", call.server.text(), complaint_in(answer));
  const std::string source = "the answer of " + call.server.text();
  const codec::Json receipt = codec::parse(answer.body, source);
  return codec::reading(source, [&] {
    return Receipt{fmt::format("{}/runs/{}", call.server.text(), run.id), receipt.at("outcome"),
                   receipt.at("verdict"), packed.logs_left_out};
  });
}

std::string receipt_text(const Receipt& receipt) {
  std::string text = fmt::format("{}: {}\n", receipt.outcome == "unchanged" ? "Already uploaded" : "Uploaded",
                                 sys::printable(receipt.url));
  if (receipt.logs_left_out > 0)
    text +=
        fmt::format("{} did not fit in the upload's limits.\n", sys::count_of(receipt.logs_left_out, "log"));
  return text;
}

model::Run download_run(const std::string& url, const store::ComparedRun& compared) {
  const std::string name = RunUrl(url).name;
  const bool is_relative = store::is_relative_name(name) && !compared.configurations.empty();
  const std::string query =
      fmt::format("?configurations={}&except={}&started={}&pull_request={}&base_branch={}",
                  sys::percent_encoded(codec::dump(compared.configurations)),
                  sys::percent_encoded(compared.id), compared.started,
                  sys::percent_encoded(compared.pull_request), sys::percent_encoded(compared.base_branch));
  const Answer answer = get(url, name + "/document" + (is_relative ? query : ""), 2);
  if (!answer.ok()) sys::fail("cannot fetch {}: {}", url, complaint_in(answer));
  model::Run run = codec::decode_document(answer.body, url).run;
  for (const auto& list : run.expectations) judge::validate(list, url);
  if (is_relative && store::branch_named_by(name)) store::keep_needed(run, compared);
  return run;
}

std::string url_beside(const std::string& url, const std::string& id) {
  return fmt::format("{}{}{}", RunUrl(url).server.text(), kRuns, sys::percent_encoded(id));
}

std::string download_file(const std::string& url, const std::string& name) {
  Answer answer = get(url, RunUrl(url).name + "/log?name=" + sys::percent_encoded(name), 0);
  if (answer.status == 404) return {};
  if (!answer.ok()) sys::fail("cannot fetch {} from {}: {}", name, url, complaint_in(answer));
  return std::move(answer.body);
}

}  // namespace archive
