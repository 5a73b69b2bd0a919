#include "shrink/script.h"

#include <re2/re2.h>

#include "judge/masks.h"
#include "sys/error.h"

namespace shrink {
namespace {

constexpr size_t kMostPatterns = 40;
constexpr size_t kLongestPattern = 600;
constexpr std::string_view kBefore = "mark-of-the-last-command";
constexpr std::string_view kAfter = "mark-of-its-answer";
constexpr std::string_view kTimedOut = "mark-of-a-timeout";

constexpr const char* kScript = R"sh(#!/bin/sh
# Gives commands.gdb to the debugger. It exits with 1 while the fault shows, with 0 if it does not, and with 125
# if the debugger does not get as far as the last command. GDB names the debugger, and LIMIT its time in seconds.
GDB=$(command -v "${{GDB:-$(command -v rocgdb || echo gdb)}}") || {{ echo "There is no debugger; set GDB." >&2; exit 125; }}
case $GDB in /*) ;; *) GDB=$PWD/$GDB ;; esac
cd "$(dirname "$0")" && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
export LC_ALL=C TERM=dumb DEBUGINFOD_URLS=

# On its standard input, the debugger goes on after a command that fails, as it did in the test.
{{
  head -n -{lines} commands.gdb
  printf '%s\n' '{say_before}'
  tail -n {lines} commands.gdb
  printf '%s\n' '{say_after}'
}} >"$work/input"
timeout -s KILL "${{LIMIT:-{seconds}}}" "$GDB" {arguments} <"$work/input" >"$work/raw" 2>&1
status=$?
sed -E 's/\([a-z-]*gdb\) //g' "$work/raw" | tr -d '\r' | tee "$work/output"
[ $status != 137 ] || echo '{timed_out}'
sed -n '/{before}/,/{after}/p' "$work/output" | grep -avE 'mark-of-|^[[:space:]]*$' >"$work/reply"

grep -aq '{before}' "$work/output" || exit 125
answered() {{ grep -aq '{after}' "$work/output"; }}
has() {{ grep -aqE -e "$1" "$work/reply"; }}
if {test}; then
  echo "The fault shows."
  exit 1
fi
echo "The fault does not show."
)sh";

// For grep -E, in an argument.
std::string escaped(std::string_view text) {
  std::string pattern = sys::backslashed(text, R"(\.[()*+?{|^$)");
  std::ranges::replace(pattern, '\0', '.');
  return pattern;
}

std::string test_for(const Fault& fault) {
  const auto has = [](const std::string& pattern) { return "has " + sys::shell_quote(pattern); };
  if (fault.kind == Fault::Kind::hang) return "[ $status = 137 ] && ! answered";
  if (fault.kind == Fault::Kind::crash) {
    static const RE2 place(R"(^\S*:\d+: )", RE2::Latin1);
    std::string line = fault.text;
    RE2::Replace(&line, place, "");
    return line.empty() ? "[ $status != 137 ] && [ $status != 0 ] && ! answered" : has(pattern_for(line));
  }
  std::vector<std::string_view> lines = sys::lines(fault.text);
  sys::Strings tests = {"answered", fmt::format("[ \"$(wc -l <\"$work/reply\")\" -eq {} ]", lines.size())};
  lines.resize(std::min(lines.size(), kMostPatterns));
  for (const auto line : lines)
    tests.push_back(has(line.size() > kLongestPattern ? "^" + pattern_for(line.substr(0, kLongestPattern))
                                                      : "^" + pattern_for(line) + "$"));
  return sys::join(tests, " &&\n  ");
}

}  // namespace

std::string pattern_for(std::string_view line) {
  static const RE2 counter(R"((^\\\$|[Bb]reakpoint |[Ww]atchpoint |[Cc]atchpoint |bkptno=")\d+)",
                           RE2::Latin1);
  std::string pattern;
  for (const auto& part : judge::changing_parts(line)) {
    const size_t at = part.text.data() - line.data();
    pattern += escaped(line.substr(0, at)) + (part.is_directory() ? "([^ ]*/)?" : ".*");
    line.remove_prefix(at + part.text.size());
  }
  pattern += escaped(line);
  RE2::GlobalReplace(&pattern, counter, R"(\1[0-9]+)");
  return pattern;
}

std::string script_text(const Script& script) {
  const bool is_mi = std::ranges::any_of(
      script.arguments, [](const std::string& word) { return sys::glob_matches("-*i*=mi*", word); });
  // MI repeats an unknown command's name, in a single line.
  const auto say = [&](std::string_view mark) {
    return is_mi ? fmt::format("-{}", mark) : fmt::format("echo \\n{}\\n", mark);
  };
  return fmt::format(
      fmt::runtime(kScript), fmt::arg("lines", script.failing_lines), fmt::arg("seconds", script.seconds),
      fmt::arg("arguments", sys::shell_line(script.arguments)), fmt::arg("say_before", say(kBefore)),
      fmt::arg("say_after", say(kAfter)), fmt::arg("before", kBefore), fmt::arg("after", kAfter),
      fmt::arg("timed_out", kTimedOut), fmt::arg("test", test_for(script.fault)));
}

Printed read_printed(std::string_view output) {
  Printed printed;
  sys::Strings reply;
  for (const auto line : sys::lines(output)) {
    printed.answered = printed.answered || sys::contains(line, kAfter);
    printed.timed_out = printed.timed_out || sys::contains(line, kTimedOut);
    const bool is_ours = sys::contains(line, "mark-of-") || line.starts_with("The fault ");
    if (printed.reached && !printed.answered && !is_ours && !sys::trim(line).empty())
      reply.emplace_back(line);
    printed.reached = printed.reached || sys::contains(line, kBefore);
  }
  printed.reply = sys::join(reply, "\n");
  return printed;
}

}  // namespace shrink
