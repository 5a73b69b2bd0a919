#include <cstdint>
#include <utility>

#include "report/triage_report.h"
#include "server/views.h"

namespace server {

Json causes_json(const Database& database, store::TriageQuery query) {
  const size_t offset = query.offset;
  const trends::Triage triage = store::triage(database, std::move(query));
  Json view = report::triage_document(triage);
  view["total"] = triage.total();
  for (size_t i = 0; i < triage.causes.size(); ++i) view["causes"][i]["rank"] = offset + i + 1;
  return view;
}

Json triage_view(const Database& database, const Request& request) {
  const pages::Slice slice = slice_of(request, 20);
  const store::TriageQuery query{
      .window = {.toolchain = request.text("toolchain"),
                 .branch = request.text("branch"),
                 .last_runs = static_cast<int>(request.number("runs", 0, 1, INT32_MAX))},
      .pull_requests = request.says("include", "all"),
      .offset = slice.offset,
      .limit = slice.limit};
  Json view = causes_json(database, query);
  view["filter"] = {{"toolchain", query.window.toolchain},
                    {"branch", query.window.branch},
                    {"runs", request.text("runs")},
                    {"include_all", query.pull_requests}};
  view["paging"] = paging_json(request, slice, view["total"]);
  return view;
}

}  // namespace server
