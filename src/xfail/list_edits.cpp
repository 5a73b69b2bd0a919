#include "xfail/list_edits.h"

#include <set>

#include "codec/expectation_text.h"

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

Entries named_by(const Entries& entries, const std::string& subject) {
  Entries named;
  std::ranges::copy_if(entries, std::back_inserter(named), [&](const Expectation& entry) {
    return entry.file == subject || codec::id_of(entry) == subject;
  });
  if (!named.empty()) return named;
  std::ranges::copy_if(entries, std::back_inserter(named),
                       [&](const Expectation& entry) { return names_file(subject, entry.file); });
  return named;
}

}  // namespace

void put_in_order(Entries& entries) {
  for (auto& entry : entries) entry = tidied(std::move(entry));
  std::ranges::sort(entries, comes_before);
  entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
}

void add_entries(Entries& entries, const Entries& added) {
  std::map<std::string, Entries> by_file;
  for (auto& entry : entries) by_file[entry.file].push_back(tidied(entry));
  for (const auto& untidy : added) {
    const Expectation entry = tidied(untidy);
    Entries& neighbours = by_file[entry.file];
    std::erase_if(neighbours, [&](const Expectation& old) {
      return all_but_checks(old) == all_but_checks(entry) && old.checks == entry.checks;
    });
    const auto twin = std::ranges::find_if(neighbours, [&](const Expectation& old) {
      return all_but_checks(old) == all_but_checks(entry) && notes_of(old) == notes_of(entry) &&
             !old.checks.empty() && !entry.checks.empty();
    });
    if (twin == neighbours.end()) {
      neighbours.push_back(entry);
    } else {
      twin->checks.insert(twin->checks.end(), entry.checks.begin(), entry.checks.end());
    }
  }
  entries.clear();
  for (auto& [file, some] : by_file) std::move(some.begin(), some.end(), std::back_inserter(entries));
  put_in_order(entries);
}

bool names_file(const std::string& typed, const std::string& file) {
  const fs::path normal = fs::path(typed).lexically_normal();
  const std::string name = normal.has_filename() ? normal : normal.parent_path();
  return sys::glob_matches(name, file) || file.starts_with(name + "/") || file.ends_with("/" + name) ||
         file.ends_with("/" + name + ".exp") || file == name + ".exp";
}

void remove_entries(Entries& entries, const Removal& removal) {
  Entries chosen;
  for (const auto& subject : removal.subjects) {
    Entries named = named_by(entries, subject);
    if (named.empty()) sys::fail("the list has no entry for {}; `dejaroc xfail list` shows them", subject);
    if (!removal.toolchain.empty()) {
      std::erase_if(named, [&](auto& entry) {
        return sys::lower(entry.when.toolchain) != sys::lower(removal.toolchain);
      });
      if (named.empty()) sys::fail("no entry for {} names the toolchain {}", subject, removal.toolchain);
    }
    chosen.insert(chosen.end(), named.begin(), named.end());
  }
  sys::Strings checks;
  for (const auto& typed : removal.checks) {
    const size_t known = checks.size();
    for (const auto& entry : chosen) {
      std::ranges::copy_if(entry.checks, std::back_inserter(checks), [&](const std::string& check) {
        return model::bare_name(check) == model::bare_name(typed);
      });
    }
    if (checks.size() == known)
      sys::fail("no entry for {} lists the check \"{}\"", sys::join(removal.subjects, ", "), typed);
  }
  for (const auto& entry : chosen) narrow(entries, entry, checks);
  put_in_order(entries);
}

void narrow(Entries& entries, const Expectation& entry, const sys::Strings& checks) {
  const std::set<std::string> unwanted(checks.begin(), checks.end());
  for (auto one = entries.begin(); one != entries.end();) {
    bool gone = false;
    if (*one == entry) {
      const size_t taken = std::erase_if(one->checks, [&](auto& check) { return unwanted.contains(check); });
      gone = checks.empty() || (taken > 0 && one->checks.empty() && one->pattern.empty());
    }
    one = gone ? entries.erase(one) : one + 1;
  }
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
