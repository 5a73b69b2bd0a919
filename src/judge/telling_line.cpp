#include "judge/telling_line.h"

#include <re2/re2.h>

#include <algorithm>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include "sys/text.h"

namespace judge {
namespace {

using Sort = TellingLine::Sort;
using Lines = std::vector<std::string_view>;

// A longer reply is a listing or a help text, whatever its lines look like.
constexpr size_t kLongestMessage = 5;

struct Sign {
  RE2 regex;

  explicit Sign(const char* pattern) : regex(pattern, RE2::Latin1) {}
  bool operator()(std::string_view line) const {
    return RE2::PartialMatch({line.data(), line.size()}, regex);
  }
};

// The first group of the first line that has the sign.
std::string first_with(const Sign& sign, const Lines& lines) {
  std::string found;
  for (const std::string_view line : lines) {
    if (RE2::PartialMatch({line.data(), line.size()}, sign.regex, &found)) break;
  }
  return found;
}

std::string unquoted(std::string text) {
  static const RE2 line_break(R"(((?:^|[^\\])(?:\\\\)*)\\n)", RE2::Latin1);
  static const RE2 escape(R"(\\(["\\]))", RE2::Latin1);
  text = sys::replace_all(std::move(text), "\\t", "\t");
  RE2::GlobalReplace(&text, line_break, "\\1\n");
  RE2::GlobalReplace(&text, escape, "\\1");
  return text;
}

// Without colours, and with the text of MI's console records in their place.
std::string plain_reply(const model::Failure& failure) {
  static const RE2 colour(R"(\x1b\[[0-9;?]*[A-Za-z])", RE2::Latin1);
  // With no command, the detail is whatever the suite logged.
  std::string reply = failure.detail.empty() || failure.command.empty() ? failure.cause : failure.detail;
  // In a stored run, the suite's pattern may stand before the echo of an MI command.
  if (const size_t echo = reply.find("\n" + failure.command + "\n");
      reply.starts_with("Expecting: ") && echo != std::string::npos)
    reply.erase(0, echo + failure.command.size() + 2);
  RE2::GlobalReplace(&reply, colour, "");
  std::string plain;
  for (const std::string_view line : sys::lines(reply)) {
    if (line.size() > 2 && line.starts_with("~\"") && line.ends_with('"')) {
      plain += unquoted(std::string(line.substr(2, line.size() - 3)));
    } else {
      plain.append(plain.empty() || plain.ends_with('\n') ? "" : "\n").append(line).append("\n");
    }
  }
  return plain;
}

Lines worth_reading(std::string_view reply) {
  static const Sign progress(
      R"(^(?:Continuing(?: with signal \w+| at \w+)?\.$|Starting program: |Run (?:till exit|back to call) |)"
      R"(Using host libthread_db |(?:Reading|Expanding full) (?:symbols|.* from remote target)|Downloading |)"
      R"(Attaching to |Remote debugging |Single stepping until |which has no line number |)"
      R"(\[(?:Thread|New|Switching|Detaching|Attaching|Current thread|LWP) |Note: breakpoint|)"
      R"(Traceback \(most|File ".*", line \d|Warning:$|\(\S*gdb\)$))");
  static const Sign sideshow(
      R"(^(?:warning: (?:\d+\t|Error disabling address space|Source file is more recent)|\d+\tin )|)"
      R"(\(y or \[?n\]?\)|\(\[y\] or n\)|^(?:\d*\^running|\*running|=[a-z-]+,|&"))");
  static const Sign from_suite(
      R"(^(?:Expecting: |Executing on (?:host|build|target)|(?:builtin_)?spawn |gdb_expect_list pattern|)"
      R"(mi_expect_stop: |got: |get_compiler_info: |compiler exited with|(?:call_)?remote_\w+ ))");
  Lines lines;
  for (const std::string_view whole : sys::lines(reply)) {
    const std::string_view line = sys::trim(whole);
    if (!line.empty() && !progress(line) && !sideshow(line) && !from_suite(line)) lines.push_back(line);
  }
  return lines;
}

// What ended the command, wherever in the reply it stands.
std::string event_in(const Lines& lines) {
  static const Sign mi_error(R"(^\d*\^error,msg="((?:[^"\\]|\\.)*))");
  static const Sign signal(R"(^(?:Program|Thread .*) ((?:received|terminated with) signal .*))");
  static const Sign exit(R"((\[Inferior \d+ \(.*\) exited .*\]|^During startup program .*))");
  static const Sign mi_signal(R"(^\*stopped,.*\bsignal-name="(\w+",signal-meaning="[^"]*))");
  static const Sign mi_exit(R"re(^\*stopped,(reason="exited[^"]*"(?:,exit-code="\d+")?))re");
  static const Sign python(R"(^(Python Exception <.*|(?:\w+\.error|[\w.]*[a-z]Error)(?:: .*|$)))");
  if (const std::string error = first_with(mi_error, lines); !error.empty())
    return sys::first_line(unquoted(error));
  if (const std::string name = first_with(signal, lines); !name.empty()) return "Program " + name;
  if (const std::string name = first_with(mi_signal, lines); !name.empty())
    return "Program received signal " + sys::replace_all(name, R"(",signal-meaning=")", ", ") + ".";
  for (const Sign* sign : {&python, &exit, &mi_exit}) {
    if (std::string line = first_with(*sign, lines); !line.empty()) return line;
  }
  return {};
}

// An error ends a reply of any length, and may follow a stop.
std::string complaint_in(const Lines& lines) {
  static const Sign complaint(
      R"(^((?:Cannot|Can't|Could not|Couldn't|Unable|No|Undefined|Unknown|Invalid|Backtrace stopped:|)"
      R"((?i:(?:dwarf )?error:?)) [^=]\S*(?: .*)?)$)");
  return first_with(complaint, lines.size() <= kLongestMessage ? lines : Lines{lines.back()});
}

// A reply that is a sentence or a few, or a value that the debugger could not get.
std::string message_in(const Lines& lines) {
  static const Sign no_value(
      R"(^(?:\$\d+|\w+) = .*?(<optimized out>|<unavailable>|<incomplete type>|<error[^<>]*>))");
  static const Sign sentence(R"(^((?:warning: \S+|[A-Za-z][a-z]*:? ["`']?[A-Za-z][^\s(]*) [^=]*)$)");
  static const Sign code(
      R"(^Breakpoint |^(?:Hardware \w* ?w|W)atchpoint \d|[;{]$|\t|   |\) (?:at|from) \S+$)");
  if (std::string value = first_with(no_value, {lines[0]}); !value.empty()) return value;
  if (lines.size() > kLongestMessage || std::ranges::any_of(lines, std::cref(code))) return {};
  return first_with(sentence, {lines[0]});
}

}  // namespace

TellingLine telling_line(const model::Failure& failure) {
  static const Sign stop(
      R"re(^(?:Thread .* hit )?((?:Temporary b|B)reakpoint [\d.]+, .*|Catchpoint \d+ \(.*\), .*|)re"
      R"re(\*stopped,reason="[^"]*"))re");
  const std::string reply = plain_reply(failure);
  Lines lines = worth_reading(reply);
  // A warning is seldom the matter where there is anything else.
  const auto is_warning = [](std::string_view line) { return line.starts_with("warning: "); };
  if (!std::ranges::all_of(lines, is_warning)) std::erase_if(lines, is_warning);
  if (lines.empty()) return {};
  if (std::string line = event_in(lines); !line.empty()) return {Sort::message, std::move(line)};
  std::string where = first_with(stop, lines);
  // Before a stop, the inferior may have printed anything.
  if (std::string line = complaint_in(where.empty() ? lines : Lines{lines.back()}); !line.empty())
    return {Sort::message, std::move(line)};
  if (!where.empty()) return {Sort::stop, std::move(where)};
  if (std::string line = message_in(lines); !line.empty()) return {Sort::message, std::move(line)};
  return {Sort::answer, std::string(lines[0])};
}

}  // namespace judge
