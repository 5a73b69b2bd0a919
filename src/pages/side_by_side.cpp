#include "pages/side_by_side.h"

#include <algorithm>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "judge/transcripts.h"

namespace pages {
namespace {

using codec::Json;
using model::Exchange;

constexpr size_t kRowsAround = 2;
constexpr size_t kMostLines = 16;
constexpr size_t kLongestLine = 400;

struct Row {
  const Exchange* good = nullptr;
  const Exchange* bad = nullptr;

  bool differs() const { return good == nullptr || bad == nullptr || *good != *bad; }
  bool replies_differ() const {
    return good != nullptr && bad != nullptr && good->command == bad->command && good->reply != bad->reply;
  }
};

// What only one side sent stands beside what only the other sent at that place.
std::vector<Row> rows_of(const model::Transcript& good, const model::Transcript& bad) {
  const auto places = judge::align(good, bad);
  std::vector<Row> rows;
  size_t next_good = 0;
  size_t next_bad = 0;
  const auto add_up_to = [&](size_t good_end, size_t bad_end) {
    while (next_good < good_end || next_bad < bad_end) {
      rows.push_back({next_good < good_end ? &good.exchanges[next_good++] : nullptr,
                      next_bad < bad_end ? &bad.exchanges[next_bad++] : nullptr});
    }
  };
  for (size_t at = 0; at < places.size(); ++at) {
    if (const auto place = places[at]) {
      add_up_to(*place, at);
      add_up_to(*place + 1, at + 1);
    }
  }
  add_up_to(good.exchanges.size(), bad.exchanges.size());
  return rows;
}

sys::Strings lines_of(const Exchange* exchange) {
  sys::Strings lines;
  if (exchange == nullptr) return lines;
  for (const auto line : sys::lines(exchange->command))
    lines.push_back(fmt::format("{}{}", lines.empty() ? "(gdb) " : "> ", line));
  for (const auto line : sys::lines(exchange->reply)) lines.emplace_back(line);
  lines.insert(lines.end(), exchange->results.begin(), exchange->results.end());
  return lines;
}

// A long one keeps its command, its last line, and the lines from just before the first that differs.
Json side_json(const sys::Strings& lines, const sys::Strings& other) {
  const std::set<std::string_view> theirs(other.begin(), other.end());
  const auto differs = [&](const std::string& line) { return !theirs.contains(line); };
  const size_t parting = std::ranges::mismatch(lines, other).in1 - lines.begin();
  const size_t first =
      std::min(parting - std::min(parting, kRowsAround), lines.size() - std::min(lines.size(), kMostLines));
  Json list = Json::array();
  size_t skipped = 0;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (i > 0 && i + 1 < lines.size() && (i < first || i >= first + kMostLines)) {
      ++skipped;
      continue;
    }
    if (skipped > 0)
      list.push_back({{"text", "… " + sys::count_of(std::exchange(skipped, 0), "line")}, {"differs", false}});
    list.push_back({{"text", sys::shorten(lines[i], kLongestLine)}, {"differs", differs(lines[i])}});
  }
  return list;
}

enum class Shown { open, folded, left_out };

// For each row.
std::vector<Shown> layout_of(const std::vector<Row>& rows, const Exchange* failing, size_t folded_rows) {
  const size_t last = rows.size() - 1;
  // With no command to blame, it is where the bad one ends.
  const auto own_end = std::find_if(rows.rbegin(), rows.rend(), [&](const Row& row) {
    return failing != nullptr ? row.bad == failing : row.bad != nullptr;
  });
  const size_t focus = own_end == rows.rend() ? 0 : rows.rend() - own_end - 1;
  const size_t parting =
      std::min<size_t>(std::ranges::find_if(rows, &Row::replies_differ) - rows.begin(), focus);
  std::vector<Shown> layout(rows.size(), Shown::left_out);
  const auto mark = [&](size_t centre, size_t around, Shown how) {
    for (size_t i = centre - std::min(centre, around); i <= std::min(centre + around, last); ++i)
      layout[i] = how;
  };
  mark(parting, folded_rows, Shown::folded);
  mark(focus, kRowsAround + folded_rows, Shown::folded);
  mark(parting, 0, Shown::open);
  mark(focus, kRowsAround, Shown::open);
  return layout;
}

}  // namespace

Json side_by_side(const model::Transcript& good, const model::Transcript& bad, std::optional<size_t> failing,
                  size_t folded_rows) {
  const std::vector<Row> rows = rows_of(good, bad);
  Json sections = Json::array();
  if (rows.empty()) return sections;
  const Exchange* failed = failing ? &bad.exchanges.at(*failing) : nullptr;
  const std::vector<Shown> layout = layout_of(rows, failed, folded_rows);
  for (size_t begin = 0, end = 0; begin < rows.size(); begin = end) {
    Json shown = Json::array();
    size_t differing = 0;
    for (; end < rows.size() && layout[end] == layout[begin]; ++end) {
      const Row& row = rows[end];
      differing += row.differs() ? 1 : 0;
      if (layout[end] == Shown::left_out) continue;
      const sys::Strings good_lines = lines_of(row.good);
      const sys::Strings bad_lines = lines_of(row.bad);
      shown.push_back({{"good", side_json(good_lines, bad_lines)},
                       {"bad", side_json(bad_lines, good_lines)},
                       {"differs", row.differs()},
                       {"failing", failed != nullptr && row.bad == failed}});
    }
    sections.push_back({{"open", layout[begin] == Shown::open},
                        {"exchanges", end - begin},
                        {"differing", differing},
                        {"rows", std::move(shown)}});
  }
  return sections;
}

}  // namespace pages
