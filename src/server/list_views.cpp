#include "codec/expectation_text.h"
#include "judge/verdict.h"
#include "report/history_report.h"
#include "report/json_values.h"
#include "server/views.h"
#include "store/expectation_lists.h"
#include "store/expectation_uses.h"
#include "store/history.h"
#include "store/runs.h"
#include "store/search.h"
#include "sys/clock.h"

namespace server {
namespace {

using report::or_null;

struct KnownList {
  model::ExpectationList list;
  // The run that it was read from; empty if it is the database's own.
  std::string run;
};

// Of each name, the database's own list or the one that judged a run, whichever is newer.
std::map<std::string, KnownList> known_lists(const Database& database) {
  std::map<std::string, KnownList> lists;
  for (const auto& name : store::list_names(database))
    lists[name] = {store::newest_list(database, name).value()};
  for (const auto& [name, carrier] : store::last_carriers(database)) {
    if (lists.contains(name) &&
        store::log_of_list(database, name, store::ListHome::database).at(0).note.time >= carrier.started)
      continue;
    for (auto& list : store::load_lists(database, carrier.run)) {
      if (list.name == name) lists[name] = {std::move(list), carrier.run};
    }
  }
  return lists;
}

struct ListedEntry {
  const std::string* list = nullptr;
  const model::Expectation* entry = nullptr;
  std::optional<int> days_left;

  bool due() const { return days_left.has_value(); }
};

Json entry_json(const ListedEntry& listed, const std::map<std::string, store::FailureKey>& matches) {
  const model::Expectation& entry = *listed.entry;
  const std::string id = codec::id_of(entry);
  const auto match = matches.find(id);
  return {{"id", id},
          {"list", *listed.list},
          {"file", entry.file},
          {"checks", entry.checks},
          {"pattern", or_null(entry.pattern)},
          {"kinds", entry.kinds},
          {"cause", or_null(entry.cause)},
          {"when", entry.when},
          {"expect", entry.expect},
          {"reason", or_null(entry.reason)},
          {"bug", or_null(entry.bug)},
          {"owner", or_null(entry.owner)},
          {"expires", or_null(entry.expires)},
          {"expiry", !listed.due() ? Json() : Json(*listed.days_left < 0 ? "expired" : "soon")},
          {"last_match", match == matches.end() ? Json()
                                                : Json{{"run", or_null(match->second.run)},
                                                       {"started", sys::utc_text(match->second.started)}}}};
}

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

Json expectations_view(const Database& database, const Request& request) {
  const pages::Slice slice = slice_of(request, 100);
  const std::string wanted = sys::lower(request.text("q"));
  const double now = sys::wall_time();
  const auto lists = known_lists(database);
  Json names = Json::array();
  std::vector<ListedEntry> entries;
  for (const auto& [name, known] : lists) {
    names.push_back({{"name", name},
                     {"version", known.list.version},
                     {"entries", known.list.entries.size()},
                     {"run", or_null(known.run)}});
    for (const auto& entry : known.list.entries) {
      if (!sys::contains(sys::lower(sys::join({name, entry.file, entry.owner, entry.reason, entry.bug,
                                               sys::join(entry.checks, "\n")},
                                              "\n")),
                         wanted))
        continue;
      entries.push_back({&name, &entry, judge::days_left(entry, now)});
    }
  }
  std::stable_partition(entries.begin(), entries.end(),
                        [](const ListedEntry& listed) { return listed.due(); });
  const auto matches = store::last_matches(database);
  return {{"format", 1},
          {"filter", {{"q", request.text("q")}}},
          {"lists", std::move(names)},
          {"paging", paging_json(request, slice, entries.size())},
          {"entries", hits_json(entries, slice, [&](const ListedEntry& listed) {
             return entry_json(listed, matches);
           })["hits"]}};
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
