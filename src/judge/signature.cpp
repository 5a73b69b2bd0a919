#include "judge/signature.h"

#include <re2/re2.h>

namespace judge {
namespace {

struct Mask {
  RE2 what;
  const char* with;

  Mask(const char* pattern, const char* replacement) : what(pattern, RE2::Latin1), with(replacement) {}
};

std::string masked(std::string text) {
  static const std::array<Mask, 8> masks = {{
      {R"((^|[\s"'`(=])(?:<\w+>|[\w.+-]*)(?:/[\w.+@%-]+)*/([\w.+-]+\.\w+))", R"(\1\2)"},
      {R"((^|[\s"'`(=])(?:<\w+>)?(?:/[\w.+@%-]+)*/([\w.+-]+))", R"(\1\2)"},
      {R"(0x[0-9a-fA-F]+)", "0x_"},
      {R"((\.\w+)(?::\d+)+)", R"(\1:_)"},
      {R"((?i)\b(process|pid|lwp|thread|line|breakpoint|inferior|after) \d+(?:\.\d+)?)", R"(\1 _)"},
      {R"(\$\d+)", "$_"},
      {R"(==\d+==|\bexp\d+\b)", "_"},
      {R"(\bcc\w{6}\.|-[0-9a-f]{6}\.o\b)", "_."},
  }};
  for (const auto& mask : masks) RE2::GlobalReplace(&text, mask.what, mask.with);
  return text;
}

// "No symbol table is loaded." is one problem wherever it is said; "$1 = 0" means nothing by itself.
bool reads_as_message(std::string_view reply) {
  return reply.size() > 10 && std::isupper(static_cast<unsigned char>(reply[0])) != 0 &&
         reply.ends_with('.') && !reply.starts_with("Breakpoint") && !reply.starts_with("Continuing");
}

std::string essence_of(const model::Failure& failure) {
  const bool about_a_command = failure.kind == model::Kind::wrong || failure.kind == model::Kind::timeout;
  if (!about_a_command && !failure.cause.empty()) return failure.cause;
  const std::string subject = failure.command.empty() ? failure.check.value_or("") : failure.command;
  if (failure.kind == model::Kind::timeout || failure.cause.empty()) return subject;
  return reads_as_message(failure.cause) ? failure.cause : fmt::format("{} => {}", subject, failure.cause);
}

}  // namespace

std::string signature_of(const model::Failure& failure) {
  return fmt::format("{}: {}", name_of(failure.kind), sys::shorten(masked(essence_of(failure)), 240));
}

}  // namespace judge
