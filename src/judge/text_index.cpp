#include "judge/text_index.h"

#include <re2/filtered_re2.h>
#include <re2/re2.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "sys/error.h"

namespace judge {
namespace {

RE2::Options on_bytes() {
  RE2::Options options(RE2::Latin1);
  options.set_log_errors(false);
  return options;
}

// RE2 gives the literal parts of a pattern, and says which sets of them are enough for a match.
std::vector<Clue> clues_of(const re2::FilteredRE2& filter, const sys::Strings& atoms) {
  constexpr size_t kMostTried = 32;
  const auto may_match = [&](const std::vector<int>& present) {
    std::vector<int> patterns;
    filter.AllPotentials(present, &patterns);
    return !patterns.empty();
  };
  if (may_match({})) return {Clue()};
  Clue needed;
  for (size_t i = 0; i < std::min(atoms.size(), kMostTried); ++i) {
    std::vector<int> others(atoms.size());
    std::iota(others.begin(), others.end(), 0);
    std::erase(others, static_cast<int>(i));
    if (!may_match(others)) needed.push_back(atoms[i]);
  }
  if (!needed.empty()) return {needed};
  std::vector<Clue> clues;
  for (const auto& atom : atoms) clues.push_back({atom});
  return clues;
}

uint64_t edge(size_t node, char byte) { return (uint64_t{node} << 8U) | static_cast<unsigned char>(byte); }

}  // namespace

Clue clue_of_glob(std::string_view glob) {
  Clue clue;
  for (const auto piece : sys::split(glob.substr(0, glob.find_first_of("[\\")), '*')) {
    for (const auto part : sys::split(piece, '?')) {
      if (!part.empty()) clue.emplace_back(part);
    }
  }
  return clue;
}

void require_regex(const std::string& pattern) {
  const RE2 regex(pattern, on_bytes());
  if (!regex.ok()) sys::fail("\"{}\" is not a regular expression: {}", pattern, regex.error());
}

Regex::Regex(const std::string& pattern) : filter_(std::make_unique<re2::FilteredRE2>()) {
  int id = 0;
  if (filter_->Add(pattern, on_bytes(), &id) != RE2::NoError) require_regex(pattern);
  sys::Strings atoms;
  filter_->Compile(&atoms);
  clues_ = clues_of(*filter_, atoms);
}

Regex::~Regex() = default;

bool Regex::is_found_in(std::string_view text) const {
  return RE2::PartialMatch({text.data(), text.size()}, filter_->GetRE2(0));
}

TextIndex::TextIndex(const std::vector<Item>& items) {
  std::unordered_map<std::string_view, size_t> uses;
  for (const auto& item : items) {
    for (const auto& part : item.clue) ++uses[part];
  }
  const auto commonness = [&](const std::string& part) { return std::pair(uses[part], -std::ssize(part)); };
  for (const auto& [id, clue] : items) {
    size_t node = 0;
    for (const char byte : clue.empty() ? "" : sys::lower(std::ranges::min(clue, {}, commonness)))
      node = edges_.try_emplace(edge(node, byte), edges_.size() + 1).first->second;
    ids_[node].push_back(id);
  }
}

std::vector<size_t> TextIndex::candidates(std::string_view text) const {
  if (ids_.empty()) return {};
  const std::string lower = edges_.empty() ? "" : sys::lower(text);
  std::set<size_t> reached;
  if (ids_.contains(0)) reached.insert(0);
  for (size_t start = 0; start < lower.size(); ++start) {
    size_t node = 0;
    for (const char byte : std::string_view(lower).substr(start)) {
      const auto next = edges_.find(edge(node, byte));
      if (next == edges_.end()) break;
      node = next->second;
      if (ids_.contains(node)) reached.insert(node);
    }
  }
  std::set<size_t> ids;
  for (const size_t node : reached) ids.insert(ids_.at(node).begin(), ids_.at(node).end());
  return {ids.begin(), ids.end()};
}

}  // namespace judge
