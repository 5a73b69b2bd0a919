#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sys/text.h"

namespace re2 {
class FilteredRE2;
}

// Finds the few of many globs or regular expressions that may fit a text, without trying the others.
namespace judge {

// Parts that a text must all have, in any letter case.
using Clue = sys::Strings;

Clue clue_of_glob(std::string_view glob);

// Throws unless the pattern is a regular expression.
void require_regex(const std::string& pattern);

// Names are bytes, so it matches bytes.
class Regex {
 public:
  explicit Regex(const std::string& pattern);
  Regex(const Regex&) = delete;
  Regex& operator=(const Regex&) = delete;
  ~Regex();

  bool is_found_in(std::string_view text) const;
  // A text in which it is found has one of these.
  const std::vector<Clue>& clues() const { return clues_; }

 private:
  std::unique_ptr<re2::FilteredRE2> filter_;
  std::vector<Clue> clues_;
};

// A trie of the rarest part of each clue.
class TextIndex {
 public:
  struct Item {
    size_t id = 0;
    Clue clue;
  };

  TextIndex() = default;
  explicit TextIndex(const std::vector<Item>& items);

  // Ascending, and each once. It has every item whose clue the text has, and may have others.
  std::vector<size_t> candidates(std::string_view text) const;

 private:
  // From a node and a byte to the next node. The root is 0.
  std::unordered_map<uint64_t, size_t> edges_;
  std::unordered_map<size_t, std::vector<size_t>> ids_;
};

}  // namespace judge
