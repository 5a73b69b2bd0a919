#include "server/routes.h"

#include "pages/html.h"
#include "server/accept_run.h"
#include "server/views.h"
#include "sys/version.h"

namespace server {
namespace {

constexpr std::string_view kApi = "/api/v1";
constexpr std::string_view kRuns = "/runs/";

struct Route {
  std::string_view path;
  Json (*view)(const Database&, const Request&);
  // The template, and the entry of the navigation.
  const char* page;
  const char* section;
  const char* title;
  // The key whose value the title begins with.
  const char* subject = "";
};

constexpr std::array<Route, 12> kRoutes = {{
    {"", overview_view, "overview", "overview", "Overview"},
    {"/overview", overview_view, "overview", "overview", "Overview"},
    {"/triage", triage_view, "triage", "triage", "Triage"},
    {"/runs", runs_view, "runs", "runs", "Runs"},
    {"/runs/RUN", run_view, "run", "runs", "Run", "run"},
    {"/runs/RUN/jobs", jobs_view, "jobs", "runs", "Jobs", "run"},
    {"/runs/RUN/job", job_view, "job", "runs", "Job", "file"},
    {"/test", test_view, "test", "", "Test", "file"},
    {"/flaky", flaky_view, "flaky", "flaky", "Flaky jobs"},
    {"/expectations", expectations_view, "expectations", "expectations", "Expectations"},
    {"/compare", compare_view, "compare", "compare", "Compare"},
    {"/search", search_view, "search", "", "Search", "q"},
}};

// Moves a run's name into the request, and leaves RUN in its place. A branch's name may hold slashes.
std::string pattern_of(std::string_view path, Request& request) {
  while (path.ends_with('/')) path.remove_suffix(1);
  if (!path.starts_with(kRuns)) return std::string(path);
  path.remove_prefix(kRuns.size());
  for (const std::string_view tail : {"/jobs", "/job", "/log", "/document", ""}) {
    if (!path.ends_with(tail)) continue;
    request.run = path.substr(0, path.size() - tail.size());
    return fmt::format("{}RUN{}", kRuns, tail);
  }
  return {};
}

Reply json_reply(Json value, int status = 200) {
  return {status, "application/json", codec::dump(std::move(value)) + "\n"};
}

Reply page_reply(const Request& request, const std::string& name, const std::string& section,
                 const std::string& title, const Json& view) {
  const std::string& root = request.base.path;
  const pages::Site site{
      .served = true, .root = root, .job_url = [&](const std::string& run, const model::JobKey& job) {
        return fmt::format(
            "{}/runs/{}/job?file={}&toolchain={}{}", root, run, sys::percent_encoded(job.file),
            sys::percent_encoded(job.toolchain),
            job.board == model::JobKey().board ? "" : "&board=" + sys::percent_encoded(job.board));
      }};
  pages::Page page = pages::html_page(title, section, pages::html_part(name, view, site), site);
  return {200, "text/html; charset=utf-8", std::move(page.html), std::move(page.security_policy)};
}

}  // namespace

Reply get(const Database& database, Request request) {
  if (request.path == kHealthPath) {
    // Fails if the database cannot be read.
    store::list_runs(database, {}, 0, 1);
    return json_reply({{"format", 1}, {"status", "ok"}, {"version", sys::version()}});
  }
  const bool is_api = request.path.starts_with(kApi);
  const std::string pattern = pattern_of(std::string(request.path, is_api ? kApi.size() : 0), request);
  if (pattern == "/runs/RUN/log") return {200, "text/plain; charset=utf-8", log_text(database, request)};
  if (pattern == "/runs/RUN/document") return {200, "application/zstd", run_document(database, request)};
  const auto* route = std::ranges::find_if(kRoutes, [&](const Route& one) { return one.path == pattern; });
  if (route == kRoutes.end()) refuse(404, "there is nothing at {}", request.path);

  Json view = route->view(database, request);
  if (is_api) return json_reply(std::move(view));
  const std::string subject = view.value(route->subject, "");
  return page_reply(request, route->page, route->section,
                    subject.empty() ? route->title : fmt::format("{} · {}", subject, route->title), view);
}

Reply put(const Database& database, const std::string& id, std::string_view document) {
  try {
    const Accepted accepted = accept_run(database, id, document);
    return json_reply({{"format", 1},
                       {"run", id},
                       {"outcome", model::name_of(accepted.outcome)},
                       {"verdict", accepted.verdict}},
                      accepted.outcome == UploadOutcome::stored ? 201 : 200);
  } catch (const BadDocument& error) {
    refuse(400, "{}", error.what());
  } catch (const Conflict& error) {
    refuse(409, "{}", error.what());
  }
}

Reply error_reply(const Request& request, const Refusal& refusal) {
  const Json view = {
      {"format", 1}, {"status", refusal.status}, {"error", sys::shorten(refusal.what(), 1000)}};
  Reply reply =
      request.path.starts_with("/api/") ? json_reply(view) : page_reply(request, "error", "", "Error", view);
  reply.status = refusal.status;
  return reply;
}

}  // namespace server
