#include "shrink/commands.h"

#include <re2/re2.h>

#include <set>

namespace shrink {
namespace {

bool opens_block(const std::string& line) {
  static const RE2 opener(
      R"(\s*(?:(?:commands|define|document|if|while|actions|while-stepping)\b.*|python|py|guile|compile(?: code)?)\s*)",
      RE2::Latin1);
  return RE2::FullMatch(line, opener);
}

// Its lines are another language's, whose `if` needs no `end`.
bool is_foreign_block(const std::string& line) {
  static const RE2 opener(R"(\s*(?:document\b.*|python|py|guile|compile(?: code)?)\s*)", RE2::Latin1);
  return RE2::FullMatch(line, opener);
}

bool needs_terminal(std::string_view input) {
  return !input.ends_with('\n') || input.ends_with("\t\n") ||
         std::ranges::any_of(input, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; });
}

// With no terminal the debugger asks nothing, and takes the answer that does least.
void take_answer(std::string_view answer, sys::Strings& commands) {
  static const RE2 sets_breakpoint(R"((?:[th]*b(?:r|re|rea|reak)?|dprintf|f?trace) )", RE2::Latin1);
  if (commands.empty()) return;
  if (answer == "n") {
    commands.pop_back();
  } else if (re2::StringPiece last(commands.back()); RE2::Consume(&last, sets_breakpoint)) {
    commands.insert(commands.end() - 1, "set breakpoint pending on\n");
  }
}

sys::Strings arguments_of(const std::string& command_line) {
  const sys::Strings words = sys::shell_words(command_line);
  sys::Strings arguments;
  for (size_t i = 1; i < words.size(); ++i) {
    const bool has_value = i + 1 < words.size();
    const bool is_of_this_machine = words[i].ends_with("-data-directory");
    if (has_value && (is_of_this_machine || words[i + 1] == "set interactive-mode on")) {
      ++i;
    } else if (!words[i].starts_with("--data-directory=")) {
      arguments.push_back(words[i]);
    }
  }
  return arguments;
}

std::set<std::string> names_in(const std::string& expression) {
  static const RE2 name(R"(([$A-Za-z_]\w*))", RE2::Latin1);
  std::set<std::string> names;
  re2::StringPiece rest(expression);
  for (std::string found; RE2::FindAndConsume(&rest, name, &found);) names.insert(found);
  return names;
}

}  // namespace

Commands commands_of(const repro::Replay& replay, bool any_command) {
  if (!replay.withheld.empty()) {
    sys::fail<CannotReplay>("\"{}\" names a process, port or terminal of the test's, which is gone",
                            sys::shorten(sys::trim(replay.withheld[0]), 200));
  }
  if (replay.debugger.empty()) sys::fail<CannotReplay>("no debugger had started by then");
  sys::Strings inputs = replay.inputs;
  if (!replay.failing.empty()) inputs.push_back(replay.failing + "\n");
  if (inputs.empty() || (replay.failing.empty() && !any_command))
    sys::fail<CannotReplay>("the failing check sent the debugger no command");
  if (needs_terminal(inputs.back()))
    sys::fail<CannotReplay>("the failing input is a key, which needs a terminal");

  Commands commands{.arguments = arguments_of(replay.debugger)};
  sys::Strings& whole = commands.before;
  std::vector<bool> blocks;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const std::string& input = inputs[i];
    const std::string_view line = sys::trim(input);
    if (needs_terminal(input)) {
      commands.lacks_keys = true;
    } else if (blocks.empty() && i + 1 < inputs.size() && (sys::has(replay.answers, i) || line == "y")) {
      take_answer(line, whole);
    } else {
      if (blocks.empty()) whole.emplace_back();
      whole.back() += input;
      if (!blocks.empty() && line == "end") {
        blocks.pop_back();
      } else if ((blocks.empty() || !blocks.back()) && opens_block(input)) {
        blocks.push_back(is_foreign_block(input));
      }
    }
  }
  for (; !blocks.empty(); blocks.pop_back()) whole.back() += "end\n";
  commands.failing = std::move(whole.back());
  whole.pop_back();
  return commands;
}

bool resumes(const std::string& command) {
  static const RE2 resuming(
      R"(\s*\d*(?:-exec-|reverse-|(?:c|cont|continue|r|run|starti?|n|nexti?|ni|s|stepi?|si|fin|finish|u|until|advance|jump|signal)\b))",
      RE2::Latin1);
  re2::StringPiece rest(command);
  return RE2::Consume(&rest, resuming);
}

std::optional<size_t> last_assignment(const Commands& commands) {
  static const RE2 assignment(R"((?s)\s*(?:set(?: var\w*)?|p|print|call)\b([^=]*[^=!<>])=[^=].*)",
                              RE2::Latin1);
  const auto named =
      names_in(commands.failing.substr(std::min(commands.failing.find(' '), commands.failing.size())));
  for (size_t at = commands.before.size(); at-- > 0;) {
    std::string target;
    if (RE2::FullMatch(commands.before[at], assignment, &target) &&
        std::ranges::any_of(names_in(target), [&](const std::string& name) { return named.contains(name); }))
      return at;
  }
  return std::nullopt;
}

}  // namespace shrink
