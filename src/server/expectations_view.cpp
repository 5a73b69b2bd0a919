#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "codec/expectation_text.h"
#include "judge/verdict.h"
#include "report/json_values.h"
#include "server/views.h"
#include "store/expectation_lists.h"
#include "store/expectation_uses.h"
#include "store/runs.h"
#include "sys/clock.h"
#include "xfail/quiet_entries.h"

namespace server {
namespace {

using report::or_null;
using Matches = std::map<std::string, store::FailureKey>;

constexpr size_t kMostGroups = 30;
// More than these are folded away, until the reader narrows them down.
constexpr size_t kMostUnfolded = 20;

enum class Concern { stale, expiring, unowned };
constexpr auto names_of(Concern /*tag*/) { return std::array{"stale", "expiring", "unowned"}; }

enum class Grouping { reason, owner, bug, directory, list };
constexpr auto names_of(Grouping /*tag*/) {
  return std::array{"reason", "owner", "bug", "directory", "list"};
}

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
  std::string id;
  std::optional<int> days_left;
  int quiet_runs = 0;

  bool due() const { return days_left.has_value(); }
  bool stale() const { return xfail::is_stale(*entry, quiet_runs); }

  bool has(Concern concern) const {
    return concern == Concern::stale ? stale() : concern == Concern::expiring ? due() : entry->owner.empty();
  }

  std::string group(Grouping grouping) const {
    const std::array names = {entry->reason, entry->owner, entry->bug,
                              entry->file.substr(0, entry->file.rfind('/')), *list};
    const std::string& name = names[static_cast<size_t>(grouping)];
    return name.empty() ? fmt::format("(no {})", model::name_of(grouping)) : name;
  }
};

std::vector<ListedEntry> entries_holding(const Database& database,
                                         const std::map<std::string, KnownList>& lists,
                                         const std::string& text) {
  const double now = sys::wall_time();
  std::vector<ListedEntry> entries;
  model::ExpectationList found;
  for (const auto& [name, known] : lists) {
    for (const auto& entry : known.list.entries) {
      const sys::Strings fields = {name,         entry.file, entry.owner,
                                   entry.reason, entry.bug,  sys::join(entry.checks, "\n")};
      if (!sys::contains(sys::lower(sys::join(fields, "\n")), sys::lower(text))) continue;
      entries.push_back({&name, &entry, codec::id_of(entry), judge::days_left(entry, now)});
      found.entries.push_back(entry);
    }
  }
  std::map<std::string, int> quiet = xfail::quiet_runs(database, std::move(found));
  for (ListedEntry& listed : entries) listed.quiet_runs = quiet[listed.id];
  return entries;
}

Json entry_json(const ListedEntry& listed, const Matches& matches) {
  const model::Expectation& entry = *listed.entry;
  const auto match = matches.find(listed.id);
  return {{"id", listed.id},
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
          {"stale", listed.stale()},
          {"quiet_runs", listed.quiet_runs},
          {"last_match", match == matches.end() ? Json()
                                                : Json{{"run", or_null(match->second.run)},
                                                       {"started", sys::utc_text(match->second.started)}}}};
}

Json counts_json(const std::vector<const ListedEntry*>& entries) {
  Json counts = {{"entries", entries.size()}};
  for (const Concern concern : model::all_of<Concern>()) {
    counts[model::name_of(concern)] =
        std::ranges::count_if(entries, [&](const ListedEntry* listed) { return listed->has(concern); });
  }
  return counts;
}

// The largest first.
void add_groups(Json& view, const std::vector<const ListedEntry*>& entries, Grouping grouping) {
  std::map<std::string, std::vector<const ListedEntry*>> by_name;
  for (const ListedEntry* listed : entries) by_name[listed->group(grouping)].push_back(listed);
  std::vector<std::pair<std::string, std::vector<const ListedEntry*>>> groups(by_name.begin(), by_name.end());
  std::ranges::stable_sort(groups, [](auto& a, auto& b) { return a.second.size() > b.second.size(); });
  groups.resize(std::min(groups.size(), kMostGroups));
  view["more_groups"] = by_name.size() - groups.size();
  view["groups"] = Json::array();
  for (const auto& [name, members] : groups) {
    std::set<std::string> owners;
    for (const ListedEntry* listed : members) owners.insert(listed->entry->owner);
    owners.erase("");
    view["groups"].push_back({{"name", name}, {"counts", counts_json(members)}, {"owners", owners}});
  }
}

}  // namespace

Json expectations_view(const Database& database, const Request& request) {
  const pages::Slice slice = slice_of(request, 100);
  const auto concern = choice<Concern>(request, "only");
  const Grouping grouping = choice<Grouping>(request, "by").value_or(Grouping::reason);
  const std::string group = request.text("group");
  const auto lists = known_lists(database);
  Json view = {{"format", 1},
               {"filter",
                {{"q", request.text("q")},
                 {"only", request.text("only")},
                 {"by", model::name_of(grouping)},
                 {"group", group}}},
               {"lists", Json::array()}};
  for (const auto& [name, known] : lists) {
    view["lists"].push_back({{"name", name},
                             {"version", known.list.version},
                             {"entries", known.list.entries.size()},
                             {"run", or_null(known.run)}});
  }

  const std::vector<ListedEntry> all = entries_holding(database, lists, request.text("q"));
  std::vector<const ListedEntry*> entries;
  entries.reserve(all.size());
  for (const ListedEntry& listed : all) entries.push_back(&listed);
  view["counts"] = counts_json(entries);
  std::erase_if(entries, [&](const ListedEntry* listed) {
    return (concern && !listed->has(*concern)) || (!group.empty() && listed->group(grouping) != group);
  });
  add_groups(view, entries, grouping);

  std::stable_partition(entries.begin(), entries.end(),
                        [](const ListedEntry* listed) { return listed->due(); });
  const Matches matches = store::last_matches(database);
  view["folded"] = entries.size() > kMostUnfolded && group.empty() && request.text("offset").empty();
  view["paging"] = paging_json(request, slice, entries.size());
  view["entries"] = Json::array();
  for (size_t i = slice.begin(entries.size()); i < slice.end(entries.size()); ++i)
    view["entries"].push_back(entry_json(*entries[i], matches));
  return view;
}

}  // namespace server
