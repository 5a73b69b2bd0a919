#include "report/history_report.h"
#include "report/json_values.h"
#include "server/views.h"
#include "store/history.h"
#include "store/search.h"
#include "sys/clock.h"

namespace server {
namespace {

using report::or_null;

template <typename Hit, typename Convert>
Json hits_json(const std::vector<Hit>& hits, pages::Slice slice, Convert convert) {
  Json list = Json::array();
  for (size_t i = slice.begin(hits.size()); i < slice.end(hits.size()); ++i) list.push_back(convert(hits[i]));
  return {{"total", hits.size()}, {"hits", std::move(list)}};
}

}  // namespace

Json flaky_view(const Database& database, const Request& request) {
  const pages::Slice slice = slice_of(request, 50);
  const store::Window window{.toolchain = request.text("toolchain"),
                             .branch = request.text("branch"),
                             .last_runs = static_cast<int>(request.number("runs", 0, 1, INT32_MAX))};
  const auto all = store::flaky_jobs(database, window);
  const std::vector shown(all.begin() + static_cast<ptrdiff_t>(slice.begin(all.size())),
                          all.begin() + static_cast<ptrdiff_t>(slice.end(all.size())));
  Json jobs = report::flaky_document(shown, shown.size()).at("jobs");
  for (size_t i = 0; i < shown.size(); ++i) jobs[i]["last_started"] = sys::utc_text(shown[i].last_time);
  return {{"format", 1},
          {"filter",
           {{"toolchain", window.toolchain}, {"branch", window.branch}, {"runs", request.text("runs")}}},
          {"paging", paging_json(request, slice, all.size())},
          {"jobs", std::move(jobs)}};
}

Json search_view(const Database& database, const Request& request) {
  const pages::Slice slice = slice_of(request, 30);
  const std::string text(sys::trim(request.text("q")));
  Json view = {{"format", 1}, {"q", text}};
  const auto found = [&](auto search) {
    return text.empty() ? decltype(search(database, text))() : search(database, text);
  };
  view["files"] = hits_json(found(store::search_files), slice, [](const std::string& file) {
    return Json{{"file", file}};
  });
  view["signatures"] = hits_json(found(store::search_signatures), slice, [](const store::SignatureHit& hit) {
    return Json{{"signature", hit.signature},
                {"file", hit.file},
                {"run", or_null(hit.run)},
                {"started", hit.run.empty() ? Json() : Json(sys::utc_text(hit.started))}};
  });
  view["checks"] = hits_json(found(store::search_checks), slice, [](const store::CheckHit& hit) {
    return Json{{"file", hit.file}, {"check", hit.check}};
  });
  size_t longest = 0;
  for (const char* kind : {"files", "signatures", "checks"})
    longest = std::max<size_t>(longest, view[kind]["total"]);
  view["paging"] = paging_json(request, slice, longest);
  return view;
}

}  // namespace server
