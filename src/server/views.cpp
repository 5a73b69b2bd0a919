#include "server/views.h"

#include "judge/verdict.h"
#include "report/json_values.h"
#include "store/run_names.h"
#include "store/runs.h"
#include "sys/clock.h"

namespace server {
namespace {

constexpr size_t kLargestLimit = 1000;
constexpr size_t kLargestOffset = 1'000'000'000;

}  // namespace

std::string run_id(const Database& database, const std::string& name, const store::ComparedRun& compared) {
  try {
    return store::locate_run(database, name, store::Latest::published, compared).id;
  } catch (const store::UnknownRun& error) {
    refuse(404, "{}", error.what());
  } catch (const sys::Error& error) {
    refuse(400, "{}", error.what());
  }
}

model::Run required(std::optional<model::Run> run, const std::string& id) {
  if (!run) refuse(404, "run {} is not stored: it is under way, or it never finished", id);
  return std::move(*run);
}

model::JudgedRun judged_run(const Database& database, const std::string& id) {
  return judge::judged(required(store::load_run(database, id), id));
}

Json run_row_json(const store::RunRow& run) {
  using report::or_null;
  return {{"run", run.id},
          {"origin", run.origin},
          {"started", sys::utc_text(run.started)},
          {"seconds", run.seconds},
          {"verdict", run.verdict},
          {"host", or_null(run.host)},
          {"branch", or_null(run.branch)},
          {"commit", or_null(run.commit)},
          {"pull_request", or_null(run.pull_request)},
          {"jobs", run.jobs},
          {"failed", run.failed},
          {"flaky", run.flaky},
          {"checks", run.checks}};
}

Json configuration_json(const model::Configuration& configuration) {
  const auto& [toolchain, board, flags, check_type, gpu, branch] = configuration;
  return {{"toolchain", toolchain},   {"board", board}, {"flags", flags},
          {"check_type", check_type}, {"gpu", gpu},     {"branch", branch}};
}

pages::Slice slice_of(const Request& request, size_t usual_limit) {
  return {request.number("offset", 0, 0, kLargestOffset),
          request.number("limit", usual_limit, 1, kLargestLimit)};
}

Json paging_json(const Request& request, pages::Slice slice, size_t total) {
  const size_t begin = slice.begin(total);
  const size_t end = slice.end(total);
  const auto at = [&](size_t offset) { return Json(request.query_with("offset", std::to_string(offset))); };
  return {{"total", total},
          {"offset", slice.offset},
          {"limit", slice.limit},
          {"count", end - begin},
          {"previous", begin > 0 ? at(begin - std::min(begin, slice.limit)) : Json()},
          {"next", end < total ? at(end) : Json()}};
}

}  // namespace server
