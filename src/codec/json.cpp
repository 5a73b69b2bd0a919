#include "codec/json.h"

#include <utf8.h>

#include "sys/text.h"

namespace codec {
namespace {

constexpr char32_t kEscapeBase = 0xF700;
constexpr int kDeepest = 32;

bool is_escape(char32_t point) { return point >= kEscapeBase + 0x80 && point <= kEscapeBase + 0xFF; }

bool is_ascii(std::string_view text) {
  return std::ranges::none_of(text, [](char c) { return static_cast<unsigned char>(c) >= 0x80; });
}

std::string escape(std::string_view bytes) {
  std::string out;
  const auto escape_bytes = [&](const char* begin, const char* end) {
    for (; begin != end; ++begin) {
      utf8::append(kEscapeBase + static_cast<unsigned char>(*begin), std::back_inserter(out));
    }
  };
  for (const char* at = bytes.begin(); at != bytes.end();) {
    const char* const valid_end = utf8::find_invalid(at, bytes.end());
    while (at != valid_end) {
      const char* const begin = at;
      if (is_escape(utf8::unchecked::next(at))) {
        escape_bytes(begin, at);
      } else {
        out.append(begin, at);
      }
    }
    if (at != bytes.end()) {
      escape_bytes(at, at + 1);
      ++at;
    }
  }
  return out;
}

std::string unescape(std::string_view text) {
  std::string out;
  for (const char* at = text.begin(); at != text.end();) {
    const char* const begin = at;
    const char32_t point = utf8::unchecked::next(at);
    if (is_escape(point)) {
      out += static_cast<char>(point - kEscapeBase);
    } else {
      out.append(begin, at);
    }
  }
  return out;
}

// Applies `change` to every string and key.
void change_strings(Json& value, std::string (*change)(std::string_view)) {
  if (value.is_string()) {
    auto& text = value.get_ref<std::string&>();
    if (!is_ascii(text)) text = change(text);
  }
  if (!value.is_structured()) return;
  for (auto& child : value) change_strings(child, change);
  if (value.is_array()) return;
  auto& members = value.get_ref<Json::object_t&>();
  if (std::ranges::any_of(members, [](const auto& member) { return !is_ascii(member.first); })) {
    Json renamed = Json::object();
    for (auto& [key, child] : members) renamed[change(key)] = std::move(child);
    value = std::move(renamed);
  }
}

// Copying a deeply nested value overflows the stack, so this must be known before parsing.
bool is_too_deep(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      i += c == '\\' ? 1 : 0;
    } else if ((c == '[' || c == '{') && ++depth > kDeepest) {
      return true;
    } else if (c == ']' || c == '}') {
      --depth;
    }
  }
  return false;
}

}  // namespace

std::string dump(Json value, Layout layout) {
  change_strings(value, escape);
  // This may be printed in a step of GitHub Actions, whose runner obeys "##[" anywhere in a line.
  return sys::replace_all(layout == Layout::compact ? value.dump() : value.dump(2) + "\n", "##[",
                          "##\\u005b");
}

Json parse(std::string_view text, std::string_view source) {
  if (is_too_deep(text)) sys::fail("{} is nested more than {} levels deep", source, kDeepest);
  try {
    Json value = Json::parse(text);
    change_strings(value, unescape);
    return value;
  } catch (const Json::exception& error) {
    sys::fail("{} is not valid JSON: {}", source, explain(error));
  }
}

std::string explain(const Json::exception& error) {
  const std::string_view message = error.what();
  return sys::shorten(message.substr(message.find("] ") + 2), 300);
}

void require_format(const Json& document, int known, std::string_view source) {
  if (!document.is_object() || !document.contains("format") || !document["format"].is_number_unsigned()) {
    sys::fail("{} has no \"format\" number; it must begin {{\"format\": {}, ...", source, known);
  }
  if (document["format"] > known) {
    sys::fail("{} has format {}, and this dejaroc reads up to format {}; use a newer dejaroc", source,
              document["format"].dump(), known);
  }
}

}  // namespace codec
