#include "sys/excerpt.h"

#include <fmt/format.h>

#include <algorithm>

namespace sys {
namespace {

constexpr size_t kLongestMark = 48;
constexpr size_t kLeastShare = 340;

// A part that is kept, and the first and last of the points in it.
struct Window {
  size_t begin;
  size_t first;
  size_t last;
  size_t end;
};

std::vector<Window> windows_around(const std::vector<size_t>& points, size_t radius) {
  std::vector<Window> windows;
  for (const size_t point : points) {
    const size_t begin = point - std::min(point, radius);
    if (windows.empty() || begin > windows.back().end) windows.push_back({begin, point, 0, 0});
    windows.back().last = point;
    windows.back().end = std::min(points.back(), point + radius);
  }
  return windows;
}

std::vector<Window> widest_windows(const std::vector<size_t>& points, size_t limit) {
  size_t fits = 0;
  for (size_t too_wide = limit; fits + 1 < too_wide;) {
    const size_t radius = (fits + too_wide) / 2;
    size_t cost = 0;
    for (const Window& window : windows_around(points, radius))
      cost += window.end - window.begin + kLongestMark;
    (cost <= limit ? fits : too_wide) = radius;
  }
  return windows_around(points, fits);
}

void narrow_to_lines(Window& window, std::string_view text) {
  const size_t first_break = text.substr(window.begin, window.first - window.begin).find('\n');
  if (first_break != std::string_view::npos) window.begin += first_break + 1;
  const size_t last_break = text.substr(window.last, window.end - window.last).rfind('\n');
  if (last_break != std::string_view::npos) window.end = window.last + last_break + 1;
}

size_t lines_in(std::string_view text) { return static_cast<size_t>(std::ranges::count(text, '\n')); }

void append_mark(std::string& kept, std::string_view cut, Numbering numbering) {
  std::string mark =
      fmt::format("{}[dejaroc cut {} bytes here]\n", kept.ends_with('\n') ? "" : "\n", cut.size());
  if (numbering == Numbering::kept) {
    const size_t lines = lines_in(cut);
    if (lines < lines_in(mark)) std::erase(mark, '\n');
    mark.append(lines - lines_in(mark), '\n');
  }
  kept += mark;
}

}  // namespace

Excerpt excerpt(std::string_view text, size_t limit, const std::vector<size_t>& focus, Numbering numbering) {
  if (text.size() <= limit) return {std::string(text), {focus.begin(), focus.end()}};
  if (numbering == Numbering::kept) {
    const size_t lines = lines_in(text);
    if (lines > limit / 2) {
      numbering = Numbering::closed_up;
    } else {
      limit -= lines;
    }
  }
  std::vector<size_t> points = {0, text.size()};
  for (size_t i = 0; i < focus.size() && points.size() < limit / kLeastShare; ++i)
    points.push_back(std::min(focus[i], text.size()));
  std::ranges::sort(points);

  Excerpt result;
  std::vector<Window> windows = widest_windows(points, limit);
  std::vector<size_t> starts;
  size_t end = 0;
  for (Window& window : windows) {
    narrow_to_lines(window, text);
    if (window.begin > end) append_mark(result.text, text.substr(end, window.begin - end), numbering);
    starts.push_back(result.text.size());
    result.text += text.substr(window.begin, window.end - window.begin);
    end = window.end;
  }
  for (const size_t offset : focus) {
    const auto window = std::ranges::upper_bound(windows, offset, {}, &Window::begin) - 1;
    auto& place = result.places.emplace_back();
    if (offset < window->end) place = starts[window - windows.begin()] + offset - window->begin;
  }
  return result;
}

}  // namespace sys
