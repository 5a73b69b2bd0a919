#include "xfail/list_edits.h"

#include <map>
#include <set>
#include <tuple>

#include "codec/expectation_text.h"
#include "model/file_names.h"

namespace xfail {
namespace {

using model::Expectation;

auto all_but_checks(const Expectation& entry) {
  const model::When& when = entry.when;
  return std::tie(entry.file, when.toolchain, when.board, when.flags, when.check_type, when.gpu, when.branch,
                  when.compiler, when.debugger, when.labels, entry.expect, entry.kinds, entry.cause,
                  entry.pattern);
}

auto notes_of(const Expectation& entry) {
  return std::tie(entry.reason, entry.bug, entry.owner, entry.expires);
}

bool comes_before(const Expectation& a, const Expectation& b) {
  const auto key = [](const Expectation& entry) {
    return std::tuple_cat(all_but_checks(entry), std::tie(entry.checks), notes_of(entry));
  };
  return key(a) < key(b);
}

template <typename Value>
void sort_once_each(std::vector<Value>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

Expectation tidied(Expectation entry) {
  sort_once_each(entry.checks);
  sort_once_each(entry.kinds);
  return entry;
}

// Equal for entries that may pool their checks.
auto twin_key(const Expectation& entry) { return std::tuple_cat(all_but_checks(entry), notes_of(entry)); }

auto cover_key(const Expectation& entry) {
  return std::tuple_cat(all_but_checks(entry), std::tie(entry.checks));
}

// By file and by id.
using Spellings = std::map<std::string, std::vector<const Expectation*>>;

std::vector<const Expectation*> named_by(const Entries& entries, const Spellings& spellings,
                                         const std::string& subject) {
  if (const auto exact = spellings.find(subject); exact != spellings.end()) return exact->second;
  std::vector<const Expectation*> named;
  for (const auto& entry : entries) {
    if (model::names_file(subject, entry.file)) named.push_back(&entry);
  }
  if (named.empty()) sys::fail("the list has no entry for {}; `dejaroc xfail list` shows them", subject);
  return named;
}

}  // namespace

void put_in_order(Entries& entries) {
  for (auto& entry : entries) entry = tidied(std::move(entry));
  std::ranges::sort(entries, comes_before);
  entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
}

void add_entries(Entries& entries, const Entries& added) {
  Entries all = std::move(entries);
  const size_t old = all.size();
  all.insert(all.end(), added.begin(), added.end());
  for (auto& entry : all) entry = tidied(std::move(entry));
  // The keys point into `all`.
  std::map<decltype(cover_key(all[0])), size_t> newest;
  for (size_t i = old; i < all.size(); ++i) newest[cover_key(all[i])] = i;
  std::map<decltype(twin_key(all[0])), size_t> twins;
  entries.clear();
  for (size_t i = 0; i < all.size(); ++i) {
    const Expectation& entry = all[i];
    if (const auto last = newest.find(cover_key(entry)); last != newest.end() && last->second != i) continue;
    const size_t twin = entry.checks.empty()
                            ? entries.size()
                            : twins.try_emplace(twin_key(entry), entries.size()).first->second;
    if (i < old || twin == entries.size()) {
      entries.push_back(entry);
    } else {
      entries[twin].checks.insert(entries[twin].checks.end(), entry.checks.begin(), entry.checks.end());
    }
  }
  put_in_order(entries);
}

void remove_entries(Entries& entries, const Removal& removal) {
  Spellings spellings;
  for (const auto& entry : entries) {
    for (const auto& spelling : {entry.file, codec::id_of(entry)}) spellings[spelling].push_back(&entry);
  }
  std::set<const Expectation*> chosen;
  for (const auto& subject : removal.subjects) {
    auto named = named_by(entries, spellings, subject);
    if (!removal.toolchain.empty()) {
      std::erase_if(named, [&](auto* entry) {
        return sys::lower(entry->when.toolchain) != sys::lower(removal.toolchain);
      });
      if (named.empty()) sys::fail("no entry for {} names the toolchain {}", subject, removal.toolchain);
    }
    chosen.insert(named.begin(), named.end());
  }
  std::map<std::string_view, bool> is_listed;
  for (const auto& typed : removal.checks) is_listed[model::bare_name(typed)] = false;
  std::vector<EntryPart> parts;
  for (const Expectation* entry : chosen) {
    sys::Strings checks;
    for (const auto& check : entry->checks) {
      const auto typed = is_listed.find(model::bare_name(check));
      if (typed == is_listed.end()) continue;
      typed->second = true;
      checks.push_back(check);
    }
    if (removal.checks.empty() || !checks.empty()) parts.push_back({*entry, std::move(checks)});
  }
  for (const auto& [check, listed] : is_listed) {
    if (!listed)
      sys::fail("no entry for {} lists the check \"{}\"", sys::join(removal.subjects, ", "), check);
  }
  take_out(entries, parts);
}

void take_out(Entries& entries, const std::vector<EntryPart>& parts) {
  std::map<Expectation, std::set<std::string_view>, decltype(&comes_before)> unwanted(comes_before);
  for (const auto& [entry, checks] : parts) unwanted[entry].insert(checks.begin(), checks.end());
  Entries kept;
  for (auto& entry : entries) {
    if (const auto part = unwanted.find(entry); part != unwanted.end()) {
      std::erase_if(entry.checks, [&](const std::string& check) { return part->second.contains(check); });
      if (part->second.empty() || (entry.checks.empty() && entry.pattern.empty())) continue;
    }
    kept.push_back(std::move(entry));
  }
  entries = std::move(kept);
  put_in_order(entries);
}

std::vector<const Expectation*> twins_among(const Entries& others, const Entries& entries) {
  std::multimap<decltype(twin_key(others[0])), const Expectation*> unpaired;
  for (const auto& other : others) {
    if (!other.checks.empty()) unpaired.emplace(twin_key(other), &other);
  }
  std::vector<const Expectation*> twins;
  for (const auto& entry : entries) {
    const auto twin = entry.checks.empty() ? unpaired.end() : unpaired.find(twin_key(entry));
    twins.push_back(twin == unpaired.end() ? nullptr : unpaired.extract(twin).mapped());
  }
  return twins;
}

Change change_between(Entries before, Entries after) {
  put_in_order(before);
  put_in_order(after);
  Change change;
  std::set_difference(before.begin(), before.end(), after.begin(), after.end(),
                      std::back_inserter(change.removed), comes_before);
  std::set_difference(after.begin(), after.end(), before.begin(), before.end(),
                      std::back_inserter(change.added), comes_before);
  return change;
}

}  // namespace xfail
