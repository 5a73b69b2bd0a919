#include "judge/signature.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "judge/masks.h"
#include "judge/telling_line.h"

namespace judge {
namespace {

using model::Failure;
using model::Kind;
using Sort = TellingLine::Sort;

struct Rewrite {
  RE2 what;
  const char* with;

  Rewrite(const char* pattern, const char* replacement) : what(pattern, RE2::Latin1), with(replacement) {}
};

std::string rewritten(std::string text, std::span<const Rewrite> rewrites) {
  for (const auto& rewrite : rewrites) RE2::GlobalReplace(&text, rewrite.what, rewrite.with);
  return text;
}

// An edit or another build moves lines and code, and shifts the debugger's counters.
std::string without_positions(std::string_view text) {
  static const std::array<Rewrite, 4> rewrites = {{
      {R"(0x[0-9a-fA-F]+)", "0x_"},
      {R"((\.\w+)(?::\d+)+)", R"(\1:_)"},
      {R"((?i)\b(thread|line|(?:break|watch|catch)point|inferior|after) \d+(?:\.\d+)?)", R"(\1 _)"},
      {R"(\$\d+)", "$_"},
  }};
  return rewritten(masked(text), rewrites);
}

// One fault of the debugger strikes each test program under that program's own names.
std::string without_program(std::string text) {
  static const std::array<Rewrite, 4> rewrites = {{
      {R"([^\s"'`(=\[]*/outputs/[^\s"'`)\]]*[^\s"'`)\].,:])", "_"},
      {R"([\w+-]+(\.(?:c|cc|cpp|cxx|S|s|f90|adb|rs|go|hip))\b)", R"(_\1)"},
      {R"(^(Function|No symbol|No label) "[^"]*")", R"(\1 "_")"},
      {R"(^((?:No|There is no) [a-z ]+ named) .*)", R"(\1 _.)"},
  }};
  return rewritten(std::move(text), rewrites);
}

// Whatever is missing outside a source file is missing for all of them.
std::string build_error(const std::string& cause) {
  static const std::array<Rewrite, 1> rewrites = {
      {{R"(^.*?: (fatal error: |undefined reference ))", R"(\1)"}}};
  return rewritten(cause, rewrites);
}

// A frame's arguments, a source line's number and the fields of an MI record vary with the program.
std::string with_command(const std::string& command, const TellingLine& line) {
  static const std::array<Rewrite, 3> of_line = {{
      {R"( \([\w@]+=.*\)( at | from |$))", R"( ()\1)"},
      {R"(^\d+\t\s*)", ""},
      {R"(^\d+\^)", "^"},
  }};
  static const std::array<Rewrite, 1> token = {{{R"(^\d+-)", "-"}}};
  static const std::array<Rewrite, 1> values = {{{R"(="(?:[^"\\]|\\.)*(?:"|$))", ""}}};
  std::string subject = rewritten(command, token);
  std::string text = rewritten(line.text, of_line);
  if (line.sort == Sort::stop) return text;
  if (text.starts_with("^done,") && sys::contains(text, "={")) {
    subject.resize(std::min(subject.size(), subject.find(' ')));
    text = rewritten(text, values);
  }
  return text.empty() ? subject : fmt::format("{} => {}", subject, text);
}

std::string named(Kind kind, std::string_view essence) {
  // A long number that no word explains is an id or an uninitialised value more often than not.
  static const std::array<Rewrite, 1> rewrites = {{{R"((^|[^\w.-])-?[1-9]\d{3,}\b)", R"(\1_)"}}};
  return fmt::format("{}: {}", name_of(kind),
                     sys::shorten(rewritten(without_positions(essence), rewrites), 240));
}

std::string signature_of_reply(const Failure& failure) {
  if (failure.command.empty()) return named(failure.kind, failure.check.value_or(failure.cause));
  const TellingLine line = telling_line(failure);
  // How much of any other reply has come by then is chance.
  if (failure.kind == Kind::timeout) {
    const bool says_why = line.sort == Sort::message && !failure.detail.empty();
    return named(failure.kind,
                 without_program(with_command(failure.command, says_why ? line : TellingLine())));
  }
  if (line.sort == Sort::message) return named(failure.kind, without_program(line.text));
  return named(failure.kind, without_program(with_command(failure.command, line)));
}

// The suite's library turns some wrong replies into errors, and its words then say less than the reply.
std::string signature_of_error(const Failure& failure) {
  if (!failure.command.empty() && !failure.detail.empty() && !failure.cause.starts_with(model::kTclError)) {
    if (const TellingLine line = telling_line(failure); line.sort == Sort::message)
      return named(Kind::wrong, without_program(line.text));
  }
  return named(failure.kind, without_program(failure.cause));
}

}  // namespace

std::string signature_of(const Failure& failure) {
  if (failure.kind == Kind::wrong || failure.kind == Kind::timeout) return signature_of_reply(failure);
  if (failure.cause.empty())
    return named(failure.kind, failure.command.empty() ? failure.check.value_or("") : failure.command);
  if (failure.kind == Kind::error) return signature_of_error(failure);
  return named(failure.kind, failure.kind == Kind::build ? build_error(failure.cause) : failure.cause);
}

std::string identity_of(const Failure& failure) {
  return fmt::format("{}: {}", name_of(failure.kind), sys::shorten(without_positions(failure.cause), 240));
}

}  // namespace judge
