#include "judge/near_misses.h"

#include <re2/re2.h>
#include <utf8.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "judge/conditions.h"
#include "judge/matcher.h"
#include "judge/text_index.h"

namespace judge {
namespace {

using model::Expect;
using model::Expectation;
using model::Failure;

// So many entries are weighed for one failure, which keeps the time linear.
constexpr size_t kMostRivals = 8;
constexpr size_t kLongestQuote = 120;
// Marks the loose entries that only a failure with no check looks up.
constexpr model::Kind kWithoutCheck = model::Kind::error;

// In UTF-8: non-breaking, typographic and invisible spaces, as pasting from a page or a mail leaves them.
const RE2& odd_space() {
  static const RE2 regex(
      R"((\xC2[\xA0\xAD]|\xE2\x80[\x80-\x8F\xAF]|\xE2\x81[\x9F\xA0]|\xE3\x80\x80|\xEF\xBB\xBF))",
      RE2::Latin1);
  return regex;
}

std::string with_plain_spaces(std::string text) {
  RE2::GlobalReplace(&text, odd_space(), " ");
  return std::string(sys::trim(text));
}

std::string without_spaces(const std::string& text) {
  std::string plain = with_plain_spaces(text);
  std::erase_if(plain, [](char c) { return sys::contains(" \t\r\n", {&c, 1}); });
  return plain;
}

// Without what people get wrong: spaces, case, the shape of quotes and dashes, escapes, addresses, and the
// start of the result's line.
std::string loose_check(const std::string& name) {
  static const RE2 noise(
      R"(["'`\\-]|\xE2\x80[\x90-\x9F]|0x[[:xdigit:]]+|^(?:FAIL:|UNRESOLVED:)?(?:[\w./+-]+\.exp:)?)",
      RE2::Latin1);
  std::string loose = without_spaces(std::string(model::bare_name(with_plain_spaces(name))));
  RE2::GlobalReplace(&loose, noise, "");
  return sys::lower(loose);
}

std::string loose_file(const std::string& file) {
  static const RE2 noise(R"(^.*testsuite/|^/+|\.exp:?$)", RE2::Latin1);
  std::string loose = sys::lower(without_spaces(file));
  RE2::GlobalReplace(&loose, noise, "");
  return loose.ends_with('/') ? loose + "*" : loose;
}

std::string quote(const std::string& text) {
  std::string shown = sys::shorten(text, kLongestQuote);
  for (std::string space; RE2::PartialMatch(shown, odd_space(), &space);) {
    const auto point = static_cast<unsigned>(utf8::unchecked::peek_next(space.begin()));
    shown = sys::replace_all(shown, space, fmt::format("<U+{:04X}>", point));
  }
  return fmt::format("\"{}\"", sys::replace_all(shown, "\t", "<tab>"));
}

std::string spelling(std::string_view what, const std::string& listed, const std::string& real) {
  const bool odd = RE2::PartialMatch(listed + real, odd_space());
  const char* how = sys::lower(listed) == sys::lower(real)           ? ", which differs in letter case"
                    : without_spaces(listed) != without_spaces(real) ? ""
                    : odd ? ", which differs in a non-breaking or invisible space"
                          : ", which differs in spaces";
  return fmt::format("it has the {} {} and not {}{}", what, quote(listed), quote(real), how);
}

// An entry, or one check of it.
struct Rival {
  const model::ExpectationList* list = nullptr;
  const Expectation* entry = nullptr;
  const std::string* check = nullptr;
  // The entry names checks, and is weighed for the failures that have none.
  bool without_check = false;
};

// Looks failures up among copies of the entries that have loose names, and no conditions, kinds or causes.
class NearMisses {
 public:
  explicit NearMisses(const model::Run& run) : missing_(run.missing_files.begin(), run.missing_files.end()) {
    loose_.expectations.emplace_back();
    // Those that list the check say most, so they come first.
    for (const auto& list : run.expectations) {
      for (const auto& entry : list.entries) {
        for (const auto& check : entry.checks) add({&list, &entry, &check});
      }
    }
    for (const auto& list : run.expectations) {
      for (const auto& entry : list.entries) {
        if (entry.checks.empty() || !entry.pattern.empty()) add({&list, &entry});
        if (!is_for_whole_file(entry) && entry.kinds != Expectation().kinds)
          add({&list, &entry, nullptr, true});
      }
    }
    matcher_.emplace(loose_);
  }

  std::string explain(const Failure& failure, const model::JobKey& job, const Circumstances& circumstances) {
    const Rival* nearest = nullptr;
    sys::Strings fewest;
    for (const size_t place : rivals_for(failure, job)) {
      const Rival& rival = rivals_[place];
      sys::Strings found = differences(rival, failure, job, circumstances);
      if (found.empty() || (rival.check == nullptr && found.size() > 1)) continue;
      if (nearest != nullptr &&
          (found.size() >= fewest.size() || (nearest->check != nullptr && rival.check == nullptr)))
        continue;
      nearest = &rival;
      fewest = std::move(found);
    }
    if (nearest == nullptr) return {};
    return fmt::format("Entry {} of the list {} nearly matches, but {}.",
                       nearest->entry - nearest->list->entries.data() + 1, nearest->list->name,
                       sys::join(fewest, "; and "));
  }

 private:
  void add(const Rival& rival) {
    const Expectation& entry = *rival.entry;
    if (entry.expect == Expect::skip) return;
    // The check may have gone along when its file was renamed.
    const bool moved = rival.check != nullptr && missing_.contains(entry.file);
    Expectation loose{.file = moved ? "*" : loose_file(entry.file)};
    if (rival.without_check) {
      loose.kinds = {kWithoutCheck};
    } else if (rival.check != nullptr) {
      loose.checks = {loose_check(*rival.check)};
    } else if (!entry.pattern.empty()) {
      loose.pattern = "(?i)" + entry.pattern;
    }
    if (++alike_[{loose.file, loose.checks, loose.pattern, rival.without_check}] > kMostRivals) return;
    loose_.expectations[0].entries.push_back(std::move(loose));
    rivals_.push_back(rival);
  }

  std::set<size_t> rivals_for(const Failure& failure, const model::JobKey& job) const {
    const auto entries = matcher_->applying_to({loose_file(job.file)});
    if (entries.empty()) return {};
    std::vector<Failure> lookups = {Failure(), {.kind = kWithoutCheck}};
    if (failure.check)
      lookups = {{.check = loose_check(*failure.check)}, {.check = with_plain_spaces(*failure.check)}};
    std::set<size_t> places;
    for (const Failure& lookup : lookups) {
      for (const Expectation* loose : matcher_->all_covering(entries, lookup, 2 * kMostRivals))
        places.insert(loose - loose_.expectations[0].entries.data());
    }
    return places;
  }

  bool finds(const std::string& pattern, std::string_view text) {
    return regexes_.try_emplace(pattern, pattern).first->second.is_found_in(text);
  }

  sys::Strings differences(const Rival& rival, const Failure& failure, const model::JobKey& job,
                           const Circumstances& circumstances) {
    const Expectation& entry = *rival.entry;
    const std::string check = failure.check.value_or("");
    sys::Strings found;
    if (!sys::glob_matches(entry.file, job.file)) found.push_back(spelling("file", entry.file, job.file));
    if (rival.without_check) {
      found.emplace_back("it names checks, and this failure has none");
    } else if (rival.check != nullptr) {
      if (check_key(*rival.check) != check_key(check))
        found.push_back(spelling("check", *rival.check, check));
    } else if (!entry.pattern.empty() && !finds(entry.pattern, check)) {
      found.push_back(fmt::format("its pattern {} misses {} only by letter case, spaces or punctuation",
                                  quote(entry.pattern), quote(check)));
    }
    if (entry.expect == Expect::unsupported) {
      found.emplace_back("it allows a skip, and no failure");
    } else if (!sys::has(entry.kinds, failure.kind)) {
      sys::Strings kinds;
      for (const auto kind : entry.kinds) kinds.emplace_back(name_of(kind));
      found.push_back(
          fmt::format("it covers the kind {} and not {}", sys::join(kinds, " or "), name_of(failure.kind)));
    } else if (!entry.cause.empty() && !finds(entry.cause, failure.cause) &&
               !finds(entry.cause, failure.detail)) {
      found.push_back(fmt::format("its cause {} is not in this failure's text", quote(entry.cause)));
    }
    for (const auto& [name, wanted, real] : circumstances.unmet(entry.when)) {
      found.push_back(fmt::format("it is for the {} {}, and this job has {}", name, quote(wanted),
                                  real.empty() ? "none" : quote(real)));
    }
    return found;
  }

  std::set<std::string> missing_;
  std::map<std::tuple<std::string, sys::Strings, std::string, bool>, size_t> alike_;
  std::map<std::string_view, Regex> regexes_;
  // Each loose entry has its rival at the same place.
  model::Run loose_;
  std::vector<Rival> rivals_;
  std::optional<Matcher> matcher_;
};

}  // namespace

void note_near_misses(const model::Run& run, model::Judgement& judgement) {
  if (run.expectations.empty()) return;
  std::optional<NearMisses> near;
  for (auto& job : judgement.jobs) {
    if (job.status != model::Status::failed && job.status != model::Status::flaky) continue;
    if (!near) near.emplace(run);
    const Circumstances circumstances(run, job.key());
    for (auto* failures : {&job.failures, &job.cleared_failures}) {
      for (auto& judged : *failures) {
        if (judged.unexpected()) judged.near_miss = near->explain(*judged.failure, job.key(), circumstances);
      }
    }
  }
}

}  // namespace judge
