#include "dejagnu/sorted_sum.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "dejagnu/own_sum.h"
#include "dejagnu/reading.h"

namespace dejagnu {
namespace {

using Lines = std::vector<std::string_view>;

// The sort is by characters, which need not be in the order of their bytes beyond ASCII.
bool may_precede(std::string_view one, std::string_view other) {
  const auto [a, b] = std::ranges::mismatch(one, other);
  if (a == one.end() || b == other.end()) return a == one.end();
  const auto is_ascii = [](char c) { return static_cast<unsigned char>(c) < 0x80; };
  return !is_ascii(*a) || !is_ascii(*b) || *a < *b;
}

bool is_sorted(const SumSection& section) {
  std::string_view last;
  for (const auto message : section.messages) {
    if (message.starts_with(kCompileFailed) || sys::contains(sys::trim(message), "\n")) return false;
    if (!parse_result(message) && !message.starts_with("ERROR:")) continue;
    std::string_view name = message.substr(message.find(':') + 1);
    name.remove_prefix(std::min(name.find_first_not_of(" \t"), name.size()));
    if (!may_precede(last, name)) return false;
    last = name;
  }
  return true;
}

struct Sorts {
  Lines results;
  Lines errors;
  Lines echoes_of_crash;
  // The line that announces a Tcl error, and the result that follows one.
  Lines tcl_error;
  Lines tcl_echo;
  std::optional<std::string_view> death;
};

Sorts sort_out(const Lines& messages) {
  Sorts sorts;
  for (const auto message : messages) {
    const auto result = parse_result(message);
    if (!message.starts_with("ERROR:") || read_stated_failure(message)) {
      const bool is_echo = result && is_echo_of_tcl_error(result->name);
      (is_echo ? sorts.tcl_echo : sorts.results).push_back(message);
      continue;
    }
    const std::string_view text = sys::trim(message.substr(6));
    if (says_debugger_is_gone(text)) {
      sorts.death = message;
    } else if (is_echo_of_crash(text)) {
      sorts.echoes_of_crash.push_back(message);
    } else if (text.starts_with(kTclErrorSourcing)) {
      sorts.tcl_error.push_back(message);
    } else if (!text.starts_with("tcl error code")) {
      sorts.errors.push_back(message);
    }
  }
  return sorts;
}

}  // namespace

bool looks_sorted(const SumFile& sum) { return std::ranges::all_of(sum.sections, is_sorted); }

Lines with_errors_in_place(const Lines& messages) {
  Sorts sorts = sort_out(messages);
  // Tcl's messages begin in lower case, and so come last.
  if (!sorts.tcl_error.empty() && !sorts.errors.empty()) {
    sorts.tcl_error.push_back(sorts.errors.back());
    sorts.errors.pop_back();
  }
  Lines lines = std::move(sorts.errors);
  const auto append = [&](const Lines& more) { lines.insert(lines.end(), more.begin(), more.end()); };
  bool told = false;
  for (const auto result : sorts.results) {
    if (sorts.death && result.starts_with("UNRESOLVED:")) {
      lines.push_back(*sorts.death);
      told = true;
    }
    lines.push_back(result);
  }
  if (sorts.death && !told) lines.push_back(*sorts.death);
  if (!sorts.death) append(sorts.echoes_of_crash);
  append(sorts.tcl_error);
  append(sorts.tcl_echo);
  return lines;
}

}  // namespace dejagnu
