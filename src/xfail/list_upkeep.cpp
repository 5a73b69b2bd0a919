#include "xfail/list_upkeep.h"

#include <iterator>
#include <optional>

#include "codec/expectation_text.h"
#include "judge/job_judge.h"
#include "judge/verdict.h"
#include "store/expectation_lists.h"
#include "store/runs.h"
#include "sys/clock.h"
#include "sys/files.h"
#include "sys/machine.h"
#include "sys/user_file.h"
#include "xfail/list_exchange.h"

namespace xfail {
namespace {

using model::ExpectationList;

store::ListHome home_of(const ListPlace& place) {
  return place.file.empty() ? store::ListHome::database : store::ListHome::file;
}

// A list that is not there yet is empty.
ExpectationList current_list(const ListPlace& place, const store::Database* database) {
  if (place.file.empty()) {
    const auto stored = database != nullptr ? store::newest_list(*database, place.name) : std::nullopt;
    return stored.value_or(ExpectationList{.name = place.name});
  }
  if (fs::exists(place.file)) return read_list_file(place.file);
  return {.name = place.file.stem() == kDefaultList ? place.file.filename() : place.file.stem()};
}

ExpectationList current_list(const ListPlace& place) {
  if (!fs::exists(place.database)) return current_list(place, nullptr);
  const auto database = store::Database::for_reading(place.database);
  return current_list(place, &database);
}

model::ListVersion step_to(const ExpectationList& list, const Entries& before,
                           const store::ChangeNote& note) {
  Change change = change_between(before, list.entries);
  return {list.name,
          list.version,
          note.time,
          note.author,
          note.reason,
          list.entries.size(),
          std::move(change.removed),
          std::move(change.added)};
}

// The text of the list's file, in the form that the file has.
std::string file_text(const fs::path& file, const ExpectationList& list) {
  const std::string text = fs::exists(file) ? sys::read_text(file, kLargestListFile) : "";
  if (text.empty() || !codec::is_ignore_list(text, file.native())) return codec::encode_expectations(list);
  const ExportedList exported = to_ignore_list(list.entries, codec::other_groups(text, file.native()));
  if (!exported.losses.empty()) {
    sys::fail(
        "{0} is in the form of AMD's ignore list, which holds only whole files; make a list of it with "
        "`dejaroc xfail import {0} --xfail NEW.json`, and change that",
        file);
  }
  return exported.text;
}

// The other lists of the run stay if the next run will have them beside this one.
Entries judge_by(model::Run& run, const ExpectationList& list, const AcceptFilter& filter) {
  auto& lists = run.expectations;
  const bool is_default = list.name == kDefaultList;
  const bool was_used = std::ranges::any_of(lists, [&](auto& one) { return one.name == list.name; });
  const auto goes = [&](const ExpectationList& one) {
    return one.name == list.name || !(was_used || (is_default && one.name == kBundledList));
  };
  const judge::Matcher matcher(run);
  std::set<const model::Expectation*> needed;
  std::set<const judge::Matcher::Group*> groups;
  for (const auto& job : run.plan) {
    if (filter.takes(job.key))
      std::ranges::copy(matcher.applying_to(job.key), std::inserter(groups, groups.end()));
  }
  for (const auto* group : groups) {
    for (const auto* entry : group->entries) {
      if (entry->expect == model::Expect::skip || entry->expect == model::Expect::unsupported)
        needed.insert(entry);
    }
  }
  for (const auto& attempt : run.attempts) {
    if (attempt.failures.empty() || !filter.takes(attempt.job)) continue;
    const auto entries = matcher.applying_to(attempt.job);
    for (const auto& failure : attempt.failures) needed.insert(matcher.covering(entries, failure));
  }
  Entries carried;
  for (const auto& one : lists) {
    if (!goes(one) || one.name == list.name) continue;
    std::ranges::copy_if(one.entries, std::back_inserter(carried),
                         [&](const auto& entry) { return needed.contains(&entry); });
  }
  carried = change_between(list.entries, carried).added;
  std::erase_if(lists, goes);
  lists.push_back(list);
  add_entries(lists.back().entries, carried);
  return carried;
}

}  // namespace

ExpectationList read_list(const ListPlace& place, const std::string& version) {
  ExpectationList list =
      place.file.empty() ? stored_list(place.database, place.name) : read_list_file(place.file);
  if (version.empty()) return list;
  if (fs::exists(place.database)) {
    const auto database = store::Database::for_reading(place.database);
    std::set<std::string> fitting;
    for (const auto& logged : store::log_of_list(database, list.name, home_of(place))) {
      if (logged.version.starts_with(sys::lower(version))) fitting.insert(logged.version);
    }
    if (fitting.size() > 1) sys::fail("several versions of the list {} begin with {}", list.name, version);
    if (!fitting.empty()) return store::load_list(database, list.name, *fitting.begin());
  }
  sys::fail("the list {} has had no version {}; `dejaroc xfail log` shows them", list.name, version);
}

model::ListVersion edit_list(const ListPlace& place, const std::string& reason, SaveMode saving,
                             const std::function<void(Entries&)>& edit) {
  const store::ChangeNote note{sys::wall_time(), sys::user_name(), reason};
  const auto edited = [&](ExpectationList list) {
    edit(list.entries);
    put_in_order(list.entries);
    judge::validate(list, place.argument());
    if (place.file.empty()) {
      list.version = codec::version_of(list.entries);
      return std::pair(list, std::string());
    }
    // The version is that of the file as it will be read.
    std::string text = file_text(place.file, list);
    return std::pair(codec::decode_expectations(text, place.file.native(), list.name), text);
  };
  if (saving == SaveMode::dry_run) {
    const ExpectationList before = current_list(place);
    return step_to(edited(before).first, before.entries, note);
  }
  std::optional<sys::EditLock> lock;
  if (!place.file.empty()) lock.emplace(place.file);
  const store::Database database(place.database);
  model::ListVersion step;
  store::save_versions(database, home_of(place), [&] {
    const ExpectationList before = current_list(place, &database);
    const auto [after, text] = edited(before);
    step = step_to(after, before.entries, note);
    store::Versions versions;
    if (!step.changed()) return versions;
    if (!place.file.empty()) {
      // What was changed in the file by hand is logged apart from this change.
      if (!before.version.empty()) {
        versions.push_back(
            {before, {note.time, note.author, fmt::format("read from {}", place.file.filename())}});
      }
      sys::save_user_file(place.file, text);
    }
    versions.emplace_back(after, note);
    return versions;
  });
  return step;
}

std::vector<model::ListVersion> list_log(const ListPlace& place, size_t most) {
  const std::string name = read_list(place).name;
  if (!fs::exists(place.database)) return {};
  const auto database = store::Database::for_reading(place.database);
  const auto log = store::log_of_list(database, name, home_of(place));
  const auto load = [&](size_t index) {
    return index < log.size() ? store::load_list(database, name, log[index].version) : ExpectationList();
  };
  std::vector<model::ListVersion> steps;
  ExpectationList newer = load(0);
  for (size_t i = 0; i < std::min(log.size(), most); ++i) {
    ExpectationList older = load(i + 1);
    steps.push_back(step_to(newer, older.entries, log[i].note));
    newer = std::move(older);
  }
  return steps;
}

Acceptance propose_acceptance(model::Run run, const ListPlace& place, const AcceptFilter& filter,
                              const model::Expectation& notes) {
  Acceptance acceptance{.entries = judge_by(run, current_list(place), filter)};
  acceptance.carried = acceptance.entries.size();
  Entries fresh = entries_accepting(run, filter);
  for (auto& entry : fresh) {
    std::tie(entry.reason, entry.bug, entry.owner, entry.expires) =
        std::tie(notes.reason, notes.bug, notes.owner, notes.expires);
  }
  add_entries(run.expectations.back().entries, fresh);
  add_entries(acceptance.entries, fresh);
  acceptance.after = judge::judged(std::move(run));
  return acceptance;
}

UsageSurvey survey_use(model::ExpectationList list, const fs::path& database_path, int runs) {
  UsageSurvey survey(std::move(list), runs);
  if (!fs::exists(database_path)) return survey;
  const auto database = store::Database::for_reading(database_path);
  store::visit_run_headers(database, [&](model::Run header) {
    const std::string id = header.id;
    if (!survey.wants(std::move(header))) return true;
    if (auto run = store::load_run(database, id)) survey.see(std::move(*run));
    return survey.undecided() > 0;
  });
  return survey;
}

}  // namespace xfail
