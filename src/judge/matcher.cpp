#include "judge/matcher.h"

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "judge/conditions.h"
#include "judge/text_index.h"
#include "judge/version.h"
#include "sys/clock.h"

namespace judge {
namespace {

using model::Expect;
using model::Expectation;

// An entry's rank is its place in the order in which entries are tried.
using Ranks = std::vector<size_t>;

struct Compiled {
  const Expectation* entry = nullptr;
  const Regex* pattern = nullptr;
  const Regex* cause = nullptr;

  // Its file, conditions and checks aside.
  bool covers(const model::Failure& failure) const {
    return (entry->expect == Expect::fail || entry->expect == Expect::flaky) &&
           sys::has(entry->kinds, failure.kind) &&
           (cause == nullptr || cause->is_found_in(failure.cause) ||
            (!failure.detail.empty() && cause->is_found_in(failure.detail)));
  }
};

struct IndexedGroup : Matcher::Group {
  IndexedGroup(const Ranks& ranks, const std::vector<Compiled>& all) {
    std::vector<TextIndex::Item> patterns;
    std::vector<TextIndex::Item> causes;
    for (const size_t rank : ranks) {
      const auto& [entry, pattern, cause] = all[rank];
      entries.push_back(entry);
      if (skip == nullptr && entry->expect == Expect::skip) skip = entry;
      for (const auto& check : entry->checks) by_check[check_key(check)].push_back(rank);
      if (pattern != nullptr) {
        for (const auto& clue : pattern->clues()) patterns.push_back({rank, clue});
      }
      if (!is_for_whole_file(*entry)) continue;
      all_fails = all_fails || entry->expect == Expect::fail;
      all_may_skip = all_may_skip || entry->expect == Expect::unsupported;
      for (const auto& clue : cause != nullptr ? cause->clues() : std::vector<Clue>(1))
        causes.push_back({rank, clue});
    }
    by_pattern = TextIndex(patterns);
    whole_by_cause = TextIndex(causes);
  }

  std::unordered_map<std::string, Ranks> by_check;
  TextIndex by_pattern;
  TextIndex whole_by_cause;
};

const IndexedGroup& indexed(const Matcher::Group* group) {
  return static_cast<const IndexedGroup&>(*group);  // NOLINT(cppcoreguidelines-pro-type-static-cast-downcast)
}

// The entries whose conditions hold for one toolchain and board.
class Holding {
 public:
  Holding(const std::vector<Compiled>& all, const Circumstances& circumstances) {
    std::map<std::string_view, Ranks> files;
    for (size_t rank = 0; rank < all.size(); ++rank) {
      if (circumstances.unmet(all[rank].entry->when).empty()) files[all[rank].entry->file].push_back(rank);
    }
    std::vector<TextIndex::Item> globs;
    for (const auto& [file, ranks] : files) {
      if (is_glob(file)) {
        globs.push_back({groups_.size(), clue_of_glob(file)});
      } else {
        by_file_[file] = groups_.size();
      }
      groups_.emplace_back(ranks, all);
    }
    by_glob_ = TextIndex(globs);
  }

  Matcher::Entries for_file(const std::string& file) const {
    Matcher::Entries entries;
    if (const auto exact = by_file_.find(file); exact != by_file_.end())
      entries.push_back(&groups_[exact->second]);
    for (const size_t place : by_glob_.candidates(file)) {
      if (sys::glob_matches(groups_[place].entries[0]->file, file)) entries.push_back(&groups_[place]);
    }
    return entries;
  }

 private:
  std::deque<IndexedGroup> groups_;
  std::unordered_map<std::string_view, size_t> by_file_;
  TextIndex by_glob_;
};

void append(Ranks& ranks, const Ranks& more) { ranks.insert(ranks.end(), more.begin(), more.end()); }

}  // namespace

bool is_glob(std::string_view file) { return file.find_first_of("*?[") != std::string_view::npos; }

std::string check_key(std::string_view name) {
  name = model::bare_name(name);
  const std::string_view source = name.substr(0, name.find_first_of(" \t"));
  const size_t slash = source.rfind('/');
  if (slash == std::string_view::npos || !sys::contains(source.substr(slash), ".")) return std::string(name);
  return sys::replace_all(fmt::format("{} {}", source, sys::trim(name.substr(source.size()))), "<suite>/",
                          "");
}

sys::Strings spellings_of(std::string_view check) {
  const size_t end = check.find_first_of("\r\n");
  if (end == std::string_view::npos) return {std::string(check)};
  return {std::string(check), std::string(check.substr(0, end)), sys::printable(check)};
}

void validate(const model::ExpectationList& list, std::string_view source) {
  for (size_t i = 0; i < list.entries.size(); ++i) {
    const Expectation& entry = list.entries[i];
    try {
      if (!entry.pattern.empty()) require_regex(entry.pattern);
      if (!entry.cause.empty()) require_regex(entry.cause);
      if (!entry.when.compiler.empty()) in_range("", entry.when.compiler);
      if (!entry.when.debugger.empty()) in_range("", entry.when.debugger);
      if (!entry.expires.empty() && !sys::parse_date(entry.expires)) {
        sys::fail(R"("expires" must be a date as YYYY-MM-DD, and is "{}")", entry.expires);
      }
      if (entry.expect == Expect::skip && !is_for_whole_file(entry)) {
        sys::fail(R"(only a whole file can be skipped; remove "checks" and "pattern")");
      }
    } catch (const sys::Error& error) {
      sys::fail("{}: entry {} ({}): {}", source, i + 1, entry.file, error.what());
    }
  }
}

class Matcher::Index {
 public:
  explicit Index(const model::Run& run) : run_(run) {
    for (const auto& list : run.expectations) {
      for (const auto& entry : list.entries)
        all_.push_back({&entry, regex(entry.pattern), regex(entry.cause)});
    }
    std::stable_partition(all_.begin(), all_.end(),
                          [](const Compiled& one) { return !is_glob(one.entry->file); });
  }

  const Holding& holding_for(const model::JobKey& job) {
    const std::scoped_lock lock(mutex_);
    auto& holding = holdings_[{job.toolchain, job.board}];
    if (!holding) holding = std::make_unique<Holding>(all_, Circumstances(run_, job));
    return *holding;
  }

  Ranks naming(const Entries& entries, std::string_view check) const {
    Ranks ranks;
    if (entries.empty()) return ranks;
    for (const std::string& name : spellings_of(check)) {
      const std::string key = check_key(name);
      for (const Group* each : entries) {
        const IndexedGroup& group = indexed(each);
        if (const auto named = group.by_check.find(key); named != group.by_check.end())
          append(ranks, named->second);
        for (const size_t rank : group.by_pattern.candidates(name)) {
          if (all_[rank].pattern->is_found_in(name)) ranks.push_back(rank);
        }
      }
    }
    return ranks;
  }

  template <typename Wanted>
  List in_order(Ranks ranks, size_t most, Wanted wanted) const {
    std::ranges::sort(ranks);
    ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
    List list;
    for (const size_t rank : ranks) {
      if (list.size() < most && wanted(all_[rank])) list.push_back(all_[rank].entry);
    }
    return list;
  }

 private:
  const Regex* regex(const std::string& pattern) {
    return pattern.empty() ? nullptr : &regexes_.try_emplace(pattern, pattern).first->second;
  }

  const model::Run& run_;
  std::unordered_map<std::string_view, Regex> regexes_;
  // By rank.
  std::vector<Compiled> all_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, std::unique_ptr<Holding>> holdings_;
};

Matcher::Matcher(const model::Run& run) : index_(std::make_unique<Index>(run)) {}

Matcher::~Matcher() = default;

Matcher::Entries Matcher::applying_to(const model::JobKey& job) const {
  return index_->holding_for(job).for_file(job.file);
}

Matcher::List Matcher::naming(const Entries& entries, std::string_view check) const {
  return index_->in_order(index_->naming(entries, check), SIZE_MAX, [](const Compiled&) { return true; });
}

bool Matcher::allows_skip(const Entries& entries, std::string_view check) const {
  return std::ranges::any_of(entries, &Group::all_may_skip) ||
         std::ranges::any_of(naming(entries, check),
                             [](const Expectation* entry) { return entry->expect == Expect::unsupported; });
}

Matcher::List Matcher::all_covering(const Entries& entries, const model::Failure& failure,
                                    size_t most) const {
  Ranks ranks = failure.check ? index_->naming(entries, *failure.check) : Ranks();
  for (const Group* group : entries) {
    append(ranks, indexed(group).whole_by_cause.candidates(failure.cause));
    append(ranks, indexed(group).whole_by_cause.candidates(failure.detail));
  }
  return index_->in_order(std::move(ranks), most, [&](const Compiled& one) { return one.covers(failure); });
}

const Expectation* Matcher::covering(const Entries& entries, const model::Failure& failure) const {
  const List first = all_covering(entries, failure, 1);
  return first.empty() ? nullptr : first[0];
}

}  // namespace judge
