#include "xfail/result_lines.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "dejagnu/sum_file.h"
#include "judge/matcher.h"
#include "judge/verdict.h"
#include "sys/clock.h"
#include "sys/unpack.h"
#include "xfail/expectations.h"

namespace xfail {
namespace {

using model::Expectation;

constexpr size_t kMostIncludes = 200;

struct Attributes {
  bool flaky = false;
  std::string expires;
};

// GCC's lists may put "flaky" and "expire=YYYYMMDD", with commas between them, and a bar before a result.
Attributes take_attributes(std::string_view& line) {
  constexpr std::string_view kExpire = "expire=";
  static const RE2 has_some(R"(^[^:|]*\|\s*[A-Z]+:)", RE2::Latin1);
  Attributes attributes;
  if (!RE2::PartialMatch({line.data(), line.size()}, has_some)) return attributes;
  const size_t bar = line.find('|');
  for (const auto part : sys::split(line.substr(0, bar), ',')) {
    const std::string word = sys::lower(sys::trim(part));
    if (word == "flaky") {
      attributes.flaky = true;
    } else if (word.starts_with(kExpire)) {
      attributes.expires = word.substr(kExpire.size());
      if (attributes.expires.size() == 8) attributes.expires.insert(6, "-").insert(4, "-");
      if (!sys::parse_date(attributes.expires)) sys::fail("\"{}\" is not expire=YYYYMMDD", word);
    } else if (!word.empty()) {
      sys::fail("unknown attribute \"{}\"; there are flaky and expire=YYYYMMDD", word);
    }
  }
  line = sys::trim(line.substr(bar + 1));
  return attributes;
}

// Throws if a line surely does not mean its exact name.
void require_exact_name(const std::string& line) {
  static const RE2 source_only(R"(^[A-Z]+:\s*\S+/\S+\.(c|C|cc|cpp|[fF](90|95|03|08)?|m|mm|d|go|S)$)",
                               RE2::Latin1);
  static const RE2 escaped_remark(R"(\\\((timeout|eof|GDB internal error)\\\)\$?$)", RE2::Latin1);
  static const RE2 numbered(R"( <<\d+>>$)", RE2::Latin1);
  for (const auto& [sign, what, dialect] :
       {std::tuple{&source_only, "names only a test's source, as riscv-gnu-toolchain's allowlists do",
                   "prefix"},
        {&escaped_remark, "has escapes, as a regular expression has", "regex"},
        {&numbered, "numbers a repeated name, as GDB's buildbot does", "buildbot"}}) {
    if (RE2::PartialMatch(line, *sign))
      sys::fail("it {}; give --dialect {}, or --dialect exact if that is the check's name", what, dialect);
  }
}

// Real checks have such names too.
bool may_be_pattern(const Expectation& entry, std::string_view line) {
  return sys::has(entry.checks, "") || line.ends_with(".exp") || sys::contains(line, "\\.exp") ||
         (sys::contains(line, ".*") && !sys::contains(line, " scan-"));
}

// Lines of one sort, for a remark.
struct Count {
  size_t lines = 0;
  std::string first;
};

class ListReader {
 public:
  explicit ListReader(Dialect dialect) : dialect_(dialect) {}

  void read(std::string_view text, const fs::path& source) {
    open_.push_back(source);
    size_t number = 0;
    for (const auto line : sys::lines(text)) {
      number_ = ++number;
      try {
        read_line(sys::trim(line));
      } catch (const sys::Error& error) {
        sys::fail("{}: line {}: {}", source, number, error.what());
      }
    }
    open_.pop_back();
  }

  ImportedEntries finish(const fs::path& source) {
    if (!any_entry_)
      sys::fail("{} is not a list in JSON, and has no line such as \"FAIL: gdb.base/x.exp: name\"", source);
    Entries entries;
    for (auto& [key, entry] : entries_) {
      if (crashed_files_.contains(entry.file)) allow_crash(entry);
      entries.push_back(std::move(entry));
    }
    ImportedEntries imported;
    add_entries(imported.entries, entries);
    for (const auto& [count, before, after] :
         {std::tuple{&others_, "Left out", "with no FAIL or UNRESOLVED"},
          {&expired_, "Left out", "whose expire= has passed"},
          {&doubtful_, "Took as exact names", "that may be meant for --dialect prefix or regex"}}) {
      if (count->lines == 0) continue;
      imported.remarks.push_back(fmt::format("{} {} {}, the first at {}.", before,
                                             sys::count_of(count->lines, "line"), after, count->first));
    }
    return imported;
  }

 private:
  // What makes two lines the same result: the file, the outcome, the name and its remarks.
  using Key = std::tuple<std::string, std::string, std::string, std::string>;

  void read_line(std::string_view line) {
    static const RE2 heading(R"(=== (.*) (tests|Summary) ===)", RE2::Latin1);
    if (line.empty() || line.starts_with('#')) return;
    if (sys::contains(line, "\rFAIL:")) sys::fail("its lines end in CR alone; save it with LF or CRLF");
    if (line.starts_with('@')) {
      read_directive(line);
    } else if (line.starts_with("===") && RE2::FullMatch({line.data(), line.size()}, heading, &tool_)) {
      file_ = "*";
    } else if (const auto path = dejagnu::running_file(line)) {
      // A manifest has "Running TOOL:FILE ...".
      file_ = dejagnu::file_in_suite(path->substr(path->rfind(':') + 1), tool_);
    } else {
      read_result(line);
    }
  }

  void read_directive(std::string_view line) {
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    std::string_view rest = sys::trim(line.substr(word.size()));
    if (rest.empty() || (word != "@include" && word != "@remove"))
      sys::fail("it is neither @include FILE nor @remove RESULT");
    if (word == "@include") return include(open_.back().parent_path() / rest);
    take_attributes(rest);
    if (entry_for_line(rest, file_, dialect_) && entries_.erase(key_of(rest)) == 0)
      sys::fail("@remove names a result that no earlier line has");
  }

  void include(const fs::path& path) {
    std::error_code error;
    if (std::ranges::any_of(open_, [&](const fs::path& open) { return fs::equivalent(open, path, error); }))
      sys::fail("{} includes itself", path);
    if (++includes_ > kMostIncludes) sys::fail("a list may include at most {} files", kMostIncludes);
    const std::string text = sys::read_unpacked(path, kLargestListFile);
    included_bytes_ += text.size();
    if (included_bytes_ > kLargestListFile)
      sys::fail("the included files have more than {} MB in all", kLargestListFile >> 20U);
    read(text, path);
  }

  void read_result(std::string_view line) {
    const Attributes attributes = take_attributes(line);
    auto entry = entry_for_line(line, file_, dialect_);
    if (!entry) return note(others_);
    any_entry_ = true;
    if (line.starts_with("UNRESOLVED:") && entry->kinds[0] == model::Kind::wrong &&
        entry->file.starts_with("gdb."))
      crashed_files_.insert(entry->file);
    if (dialect_ == Dialect::unstated && !entry->checks.empty()) {
      require_exact_name(std::string(line));
      if (may_be_pattern(*entry, line)) note(doubtful_);
    }
    if (attributes.flaky) entry->expect = model::Expect::flaky;
    entry->expires = attributes.expires;
    // GCC no longer honours such a line, and we would.
    if (judge::days_left(*entry, now_).value_or(0) < 0) return note(expired_);
    // As in GCC, the first of two lines for one result gives the attributes.
    entries_.try_emplace(key_of(line), std::move(*entry));
  }

  Key key_of(std::string_view line) const {
    const size_t colon = line.find(':');
    const std::string_view name = sys::trim(line.substr(colon + 1));
    return {file_, std::string(line.substr(0, colon)), judge::check_key(name),
            std::string(name.substr(model::bare_name(name).size()))};
  }

  void note(Count& count) const {
    if (count.lines++ == 0)
      count.first = fmt::format("line {}{}", number_, open_.size() > 1 ? " of " + open_.back().native() : "");
  }

  Dialect dialect_;
  double now_ = sys::wall_time();
  // The file that is being read, behind those that include it.
  std::vector<fs::path> open_;
  size_t number_ = 0;
  size_t includes_ = 0;
  size_t included_bytes_ = 0;
  std::string tool_;
  std::string file_ = "*";
  std::map<Key, Expectation> entries_;
  // Those of GDB's suite with an UNRESOLVED line that gives no reason. It is all that a list keeps of a
  // debugger's death.
  std::set<std::string> crashed_files_;
  bool any_entry_ = false;
  Count others_;
  Count expired_;
  Count doubtful_;
};

}  // namespace

ImportedEntries read_result_lines(std::string_view text, const fs::path& source, Dialect dialect) {
  ListReader reader(dialect);
  reader.read(text, source);
  return reader.finish(source);
}

}  // namespace xfail
