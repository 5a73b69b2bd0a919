#include "dejagnu/log_text.h"

#include <re2/re2.h>

#include "model/symptom.h"

namespace dejagnu {
namespace {

// The first capture of the first pattern that matches.
std::string first_match(std::string_view text, std::initializer_list<const RE2*> patterns) {
  std::string found;
  for (const RE2* pattern : patterns) {
    if (RE2::PartialMatch({text.data(), text.size()}, *pattern, &found)) break;
  }
  return std::string(sys::trim(found));
}

struct Prompt {
  size_t begin = std::string_view::npos;
  size_t end = 0;
};

// The last "(gdb) " or "(cuda-gdb) " that begins a line.
Prompt last_prompt(std::string_view text) {
  constexpr std::string_view kTail = "gdb) ";
  for (size_t at = text.rfind(kTail); at != std::string_view::npos && at > 0;
       at = text.rfind(kTail, at - 1)) {
    const size_t from = at - std::min<size_t>(at, 8);
    const size_t line = from + text.substr(from, at - from).rfind('\n') + 1;
    if (text[line] == '(' && at - line < 8) return {line, at + kTail.size()};
  }
  return {};
}

bool is_mi_output(std::string_view text) {
  static const RE2 output(R"(^\s*(?:\d*[*^][a-z]+[,\r\n]|=[a-z-]+,|[~&@]"))", RE2::Latin1);
  return RE2::PartialMatch({text.data(), std::min<size_t>(text.size(), 64)}, output);
}

}  // namespace

Exchange last_exchange(std::string_view log, std::string_view sent, std::string_view earlier) {
  constexpr size_t kLongestCommand = 65536;
  Prompt prompt = last_prompt(log);
  const bool answered = prompt.begin != std::string_view::npos && sys::trim(log.substr(prompt.end)).empty();
  if (answered) {
    log = log.substr(0, prompt.begin);
    prompt = last_prompt(log);
  }
  // MI also prompts in the middle of a reply, once the program runs.
  while (prompt.end > 0 && is_mi_output(log.substr(prompt.end)))
    prompt = last_prompt(log.substr(0, prompt.begin));
  Exchange exchange{.command = std::string(sys::trim(sent)), .offset = prompt.end};
  std::string_view reply = log.substr(prompt.end);
  if (is_mi_output(reply)) {
    if (exchange.command.empty()) exchange.command = sys::trim(earlier);
  } else if (exchange.command.empty() && (answered || prompt.end > 0)) {
    const size_t blank = std::min(reply.find_first_not_of("\r\n"), reply.size());
    exchange.offset += blank;
    reply.remove_prefix(blank);
    exchange.command = sys::trim(reply.substr(0, std::min(reply.find('\n'), kLongestCommand)));
  }
  // The suite's own chatter may stand before the echo of the command.
  const size_t echo = exchange.command.empty() ? std::string_view::npos : reply.find(exchange.command);
  if (echo != std::string_view::npos && (echo == 0 || reply[echo - 1] == '\n')) {
    exchange.offset += echo;
    reply.remove_prefix(echo + exchange.command.size());
  }
  exchange.reply = sys::trim(reply);
  return exchange;
}

std::string crash_line(std::string_view log) {
  static const RE2 internal(R"(([^\s:]*:\d+: internal-error: [^\r\n]*))", RE2::Latin1);
  static const RE2 fatal(R"((Fatal signal: [^\r\n]*|terminate called [^\r\n]*))", RE2::Latin1);
  return first_match(log, {&internal, &fatal});
}

std::string without_colours(std::string_view output) {
  static const RE2 colour(R"(\x1b\[[0-9;]*[mK]|\r)", RE2::Latin1);
  std::string text(output);
  RE2::GlobalReplace(&text, colour, "");
  return text;
}

std::string compiler_error_line(std::string_view output) {
  static const RE2 error(R"((?im)^(.*(?:\berror\b ?:|undefined reference|cannot find).*)$)", RE2::Latin1);
  const std::string line = first_match(output, {&error});
  return line.empty() ? sys::first_line(output) : line;
}

std::string absent_compiler(std::string_view output) {
  static const RE2 unfound(R"(^default_target_compile: Can't find (\S+?)(?: .*)?\.\s*$)", RE2::Latin1);
  // GCC's driver is there for every language, but the compiler proper may not be.
  static const RE2 language(R"(cannot execute \S{1,3}?(cc1obj(?:plus)?|f951|d21|go1|gnat1|cc1gm2)\b)",
                            RE2::Latin1);
  if (output.starts_with("default_target_compile: No compiler")) return "the compiler";
  return first_match(output, {&unfound, &language});
}

std::string sanitizer_summary(std::string_view log) {
  static const RE2 summary(R"(SUMMARY: (\w+Sanitizer: [^\r\n]*))", RE2::Latin1);
  static const RE2 heading(R"((?:ERROR: (\w+Sanitizer: [^\r\n]*)))", RE2::Latin1);
  static const RE2 undefined(R"((\S+: runtime error: [^\r\n]*))", RE2::Latin1);
  return first_match(log, {&undefined, &summary, &heading});
}

sys::Strings symptoms_in(std::string_view log) {
  sys::Strings found;
  for (const auto& symptom : model::kSymptoms) {
    if (sys::contains(log, symptom.message)) found.emplace_back(symptom.message);
  }
  return found;
}

}  // namespace dejagnu
