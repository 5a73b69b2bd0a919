#include "dejagnu/sum_file.h"

#include <charconv>
#include <utility>

#include "dejagnu/merged_files.h"
#include "dejagnu/own_sum.h"
#include "dejagnu/reading.h"

namespace dejagnu {
namespace {

using Counts = model::Tally<model::Outcome>;
using Lines = std::vector<std::string_view>;

constexpr std::string_view kNewlineWarning = "WARNING: Newline in test name";

std::optional<std::string_view> between(std::string_view text, std::string_view start, std::string_view end) {
  if (text.size() < start.size() + end.size() || !text.starts_with(start) || !text.ends_with(end))
    return std::nullopt;
  return text.substr(start.size(), text.size() - start.size() - end.size());
}

// From the start of one view to the end of a later one.
std::string_view spanning(std::string_view first, std::string_view last) {
  return {first.data(), static_cast<size_t>(last.data() + last.size() - first.data())};
}

bool is_note(std::string_view line) {
  return line.starts_with("WARNING:") || line.starts_with("DUPLICATE:") || line.starts_with("PATH:") ||
         line.starts_with("NOTE:");
}

// The "DIR/FILE.exp" that GDB's suite puts before a name; empty if there is none.
std::string_view file_prefix(std::string_view name) {
  const std::string_view word = name.substr(0, name.find(' '));
  return word.ends_with(".exp:") ? word.substr(0, word.size() - 1) : std::string_view();
}

// Whether the rest of a name with a line feed in it may be taken to hold what looks like a result.
enum class Names { plain, with_results };

// Makes one line of each name that GDB's suite says has several.
Lines join_broken_names(const Lines& lines, Names names) {
  constexpr size_t kLongestName = 100;
  Lines joined;
  joined.reserve(lines.size());
  size_t floor = 0;
  for (const auto line : lines) {
    if (line == kNewlineWarning) {
      const size_t stop = std::max(floor, joined.size() - std::min(joined.size(), kLongestName));
      for (size_t end = joined.size(); end > stop; --end) {
        const std::string_view candidate = joined[end - 1];
        const auto result = parse_result(candidate);
        if (result && end < joined.size() && !file_prefix(result->name).empty()) {
          joined[end - 1] = spanning(candidate, joined.back());
          joined.resize(end);
          break;
        }
        if (names == Names::plain && (result || is_note(candidate) || running_file(candidate))) break;
      }
      floor = joined.size() + 1;
    }
    joined.push_back(line);
  }
  return joined;
}

class Parser {
 public:
  SumFile parse(const Lines& lines) {
    for (const auto line : lines) read(line);
    close_summary();
    if (sum_.recognised && !strays_.empty()) section_for(kUnnamedFile);
    sum_.cut_off = !ended_;
    return std::move(sum_);
  }

 private:
  // A Summary that is being read. One of the whole has no board.
  struct Summary {
    std::string_view board;
    Counts stated;
  };

  void read(std::string_view line) {
    const bool continues = std::exchange(continued_, false);
    if (const auto result = parse_result(line)) {
      read_result(line, *result);
    } else if (const auto path = running_file(line)) {
      begin_section(*path);
      named_by_running_line_ = true;
    } else if (const auto board = running_board(line)) {
      close_summary();
      board_ = *board;
      in_section_ = named_by_running_line_ = ended_ = false;
    } else if (const auto title = between(sys::trim(line), "=== ", " ===")) {
      read_title(*title);
    } else if (read_count(line)) {
      sum_.recognised = true;
    } else if (summary_ && summary_->board.empty() && ended_) {
      read_trailer(line);
    } else if (line.starts_with("ERROR:") || line.starts_with(kCompileFailed)) {
      messages().push_back(line);
      continued_ = true;
    } else if (is_note(line)) {
      if (in_section_) messages().push_back(line);
      sum_.is_own = sum_.is_own || (line == kOwnSumMark && sum_.sections.empty());
    } else if (continues) {
      messages().back() = spanning(messages().back(), line);
      continued_ = true;
    } else {
      read_heading(line);
    }
  }

  // An error that comes ahead of any file, as from the tool's set-up, goes to the next one.
  Lines& messages() { return in_section_ ? sum_.sections.back().messages : strays_; }

  void begin_section(std::string_view path) {
    close_summary();
    sum_.sections.push_back({board_, path, std::exchange(strays_, {})});
    in_section_ = sum_.recognised = sum_.last_section_open = true;
    ended_ = false;
  }

  void section_for(std::string_view path) {
    if (!in_section_ || sum_.sections.back().path != path) begin_section(path);
  }

  void read_result(std::string_view line, const ResultLine& result) {
    if (!in_section_ || !named_by_running_line_) {
      const std::string_view prefix = file_prefix(result.name);
      if (!prefix.empty() || !in_section_) section_for(prefix.empty() ? kUnnamedFile : prefix);
    }
    sum_.sections.back().messages.push_back(line);
    ++on_board_[result.outcome];
    ++in_all_[result.outcome];
  }

  void read_title(std::string_view title) {
    const size_t space = title.find(' ');
    const std::string_view rest = space == std::string_view::npos ? "" : title.substr(space + 1);
    if (rest == "Summary") {
      begin_summary("");
    } else if (const auto board = between(rest, "Summary for ", "")) {
      begin_summary(*board);
    } else if (rest != "tests") {
      return;
    }
    sum_.recognised = true;
    if (sum_.tool.empty()) sum_.tool = title.substr(0, space);
  }

  void begin_summary(std::string_view board) {
    close_summary();
    summary_ = Summary{board};
    ended_ = board.empty();
    in_section_ = named_by_running_line_ = sum_.last_section_open = false;
  }

  bool read_count(std::string_view line) {
    if (!line.starts_with("# of ")) return false;
    if (const auto cores = between(line, "# of unexpected core files", "")) {
      const std::string_view digits = sys::trim(*cores);
      std::from_chars(digits.begin(), digits.end(), sum_.cores);
      return true;
    }
    for (const auto outcome : model::all_of<model::Outcome>()) {
      const auto rest = between(line.substr(5), summary_words(outcome), "");
      if (!rest) continue;
      const std::string_view digits = sys::trim(*rest);
      // A filtered .sum may keep the counts and drop their title.
      if (!summary_) begin_summary("");
      std::from_chars(digits.begin(), digits.end(), summary_->stated[outcome]);
      return true;
    }
    return false;
  }

  void close_summary() {
    if (!summary_) return;
    const Summary summary = *std::exchange(summary_, std::nullopt);
    const Counts found = summary.board.empty() ? std::exchange(in_all_, {}) : on_board_;
    on_board_ = {};
    sys::Strings differences;
    for (const auto outcome : model::all_of<model::Outcome>()) {
      if (found[outcome] == summary.stated[outcome]) continue;
      differences.push_back(fmt::format("{} {} where the lines give {}", summary.stated[outcome],
                                        name_of(outcome), found[outcome]));
    }
    if (differences.empty()) return;
    sum_.disagreements.push_back(fmt::format("The Summary{}{} says {}.", summary.board.empty() ? "" : " for ",
                                             summary.board, sys::join(differences, ", and ")));
  }

  // After the Summary come the tool's version, and each Tcl error once more.
  void read_trailer(std::string_view line) {
    if (const auto path = between(line, "ERROR: in testcase ", "")) {
      erring_file_ = *path;
    } else if (!erring_file_.empty()) {
      give_error_to(std::exchange(erring_file_, {}), line);
    } else if (sum_.version_line.empty() && sys::contains(line, " version ") && !sys::contains(line, ": ")) {
      sum_.version_line = line;
    }
  }

  void give_error_to(std::string_view path, std::string_view error) {
    const auto is_it = [&](const SumSection& section) { return path.ends_with(section.path); };
    const auto has_it = [&](const SumSection& section) {
      return is_it(section) && std::ranges::any_of(section.messages, [](auto message) {
               return message.starts_with("ERROR: tcl error");
             });
    };
    auto& sections = sum_.sections;
    if (std::ranges::any_of(sections, has_it)) return;
    auto section = std::ranges::find_if(sections, is_it);
    if (section == sections.end()) section = sections.insert(sections.end(), {board_, path});
    section->messages.push_back(error);
  }

  void read_heading(std::string_view line) {
    if (sum_.heading.empty() && sys::lower(line.substr(0, 12)) == "test run by ") {
      sum_.heading = line;
      sum_.recognised = true;
    }
    for (const std::string_view start : {"Native configuration is ", "Target is "}) {
      if (sum_.target.empty() && line.starts_with(start)) sum_.target = sys::trim(line.substr(start.size()));
    }
  }

  SumFile sum_;
  std::string_view board_ = "unix";
  Lines strays_;
  std::optional<Summary> summary_;
  Counts on_board_;
  Counts in_all_;
  std::string_view erring_file_;
  bool in_section_ = false;
  bool named_by_running_line_ = false;
  // The last message may go on in the next line.
  bool continued_ = false;
  bool ended_ = false;
};

}  // namespace

SumFile parse_sum(std::string_view text) {
  const Lines lines = sys::lines(text);
  if (!sys::contains(text, kNewlineWarning)) return Parser().parse(lines);
  // In dejaroc's own, every name is on one line already.
  if (sys::contains(text, kOwnSumMark)) {
    if (SumFile own = Parser().parse(lines); own.is_own) return own;
  }
  // A line that looks like a result is one, unless only the other reading adds up.
  SumFile plain = Parser().parse(join_broken_names(lines, Names::plain));
  if (plain.disagreements.empty()) return plain;
  SumFile other = Parser().parse(join_broken_names(lines, Names::with_results));
  return other.disagreements.empty() && !other.cut_off ? other : plain;
}

std::optional<std::string_view> running_file(std::string_view line) {
  if (!line.starts_with("Running ")) return std::nullopt;
  const auto path = between(sys::trim(line), "Running ", " ...");
  return path && path->ends_with(".exp") ? path : std::nullopt;
}

std::optional<std::string_view> running_board(std::string_view line) {
  const auto board = between(line, "Running target ", "");
  return board ? std::optional(sys::trim(*board)) : std::nullopt;
}

std::string board_name(std::string_view written) {
  std::string name;
  for (const char c : written) {
    if (c != '/' || !name.ends_with('/')) name += c;
  }
  if (name.size() > 1 && name.ends_with('/')) name.pop_back();
  return name;
}

std::string_view file_in_suite(std::string_view path, std::string_view tool) {
  const auto parts = sys::split(path, '/');
  // DejaGnu keeps a tool's tests in directories named TOOL.*, most often under one named testsuite.
  const std::string group = fmt::format("{}.", tool.empty() ? "gdb" : tool);
  for (size_t i = parts.size() - 1; i > 0; --i) {
    const std::string_view directory = parts[i - 1];
    if (directory == "testsuite" || directory == "." || directory == "..") return spanning(parts[i], path);
    if (directory.starts_with(group)) return spanning(directory, path);
  }
  return path.starts_with('/') && parts.size() > 2 ? spanning(parts[parts.size() - 2], path) : path;
}

}  // namespace dejagnu
