#include "codec/json.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <span>
#include <sstream>
#include <vector>

#include <utf8.h>

#include "sys/text.h"

namespace codec {
namespace {

constexpr char32_t kEscapeBase = 0xF700;
constexpr size_t kDeepest = 32;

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

// An object keeps its keys in order, and searches them all whenever one is added. So they are gathered first.
using Members = std::vector<std::pair<std::string, Json>>;

Json object_of(Members members) {
  return Json::object_t(std::make_move_iterator(members.begin()), std::make_move_iterator(members.end()));
}

void escape_strings(Json& value) {
  if (value.is_string()) {
    auto& text = value.get_ref<std::string&>();
    if (!is_ascii(text)) text = escape(text);
  }
  if (!value.is_structured()) return;
  for (auto& child : value) escape_strings(child);
  if (value.is_array()) return;
  auto& members = value.get_ref<Json::object_t&>();
  if (std::ranges::any_of(members, [](const auto& member) { return !is_ascii(member.first); })) {
    Members renamed;
    for (auto& [key, child] : members) renamed.emplace_back(escape(key), std::move(child));
    value = object_of(std::move(renamed));
  }
}

// Makes a value of the events of the library's parser, and stops it at a repeated key.
class Builder {
 public:
  explicit Builder(std::string_view source) : source_(source) {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(Json::number_integer_t value) { return add(value); }
  bool number_unsigned(Json::number_unsigned_t value) { return add(value); }
  bool number_float(Json::number_float_t value, const std::string& /*text*/) { return add(value); }
  bool string(const std::string& text) { return add(is_ascii(text) ? text : unescape(text)); }
  bool binary(Json::binary_t& value) { return add(std::move(value)); }
  bool start_object(size_t /*size*/) { return open(); }
  bool start_array(size_t /*size*/) { return open(); }
  bool end_object() { return close(object_of(std::move(open_.back().members))); }
  bool end_array() { return close(std::move(open_.back().elements)); }

  bool key(const std::string& text) {
    // Searching so few is quicker than keeping a set of them.
    constexpr size_t kFew = 32;
    Open& object = open_.back();
    const size_t earlier = object.members.size();
    const std::string& name =
        object.members.emplace_back(is_ascii(text) ? text : unescape(text), nullptr).first;
    const auto first = std::span(object.members).first(std::min(earlier, kFew));
    return std::ranges::none_of(first, [&](const auto& member) { return member.first == name; }) &&
           (earlier < kFew || object.later_keys.insert(name).second);
  }

  bool parse_error(size_t /*position*/, const std::string& /*token*/, const Json::exception& error) const {
    sys::fail("{} is not valid JSON: {}", source_, explain(error));
  }

  Json take() { return std::move(whole_.at(0)); }
  const std::string& last_key() const { return open_.back().members.back().first; }

 private:
  // An object or an array that has not ended yet.
  struct Open {
    Members members;
    std::set<std::string> later_keys;
    Json::array_t elements;
  };

  bool open() {
    // Copying a deeply nested value overflows the stack.
    if (open_.size() == kDeepest) sys::fail("{} is nested more than {} levels deep", source_, kDeepest);
    open_.emplace_back();
    return true;
  }

  bool close(Json value) {
    open_.pop_back();
    return add(std::move(value));
  }

  bool add(Json value) {
    if (open_.empty()) {
      whole_.push_back(std::move(value));
    } else if (open_.back().members.empty()) {
      open_.back().elements.push_back(std::move(value));
    } else {
      open_.back().members.back().second = std::move(value);
    }
    return true;
  }

  std::string_view source_;
  std::vector<Open> open_;
  Json::array_t whole_;
};

// The line at which the builder stops. The parser does not tell, but a stream knows how far it was read.
size_t line_of_repeated_key(std::string_view text) {
  std::istringstream stream{std::string(text)};
  Builder builder("");
  Json::sax_parse(stream, &builder);
  return 1 + std::ranges::count(text.substr(0, static_cast<size_t>(stream.tellg())), '\n');
}

}  // namespace

std::string dump(Json value, Layout layout) {
  escape_strings(value);
  // This may be printed in a step of GitHub Actions, whose runner obeys "##[" anywhere in a line.
  return sys::replace_all(layout == Layout::compact ? value.dump() : value.dump(2) + "\n", "##[",
                          "##\\u005b");
}

Json parse(std::string_view text, std::string_view source) {
  Builder builder(source);
  if (!Json::sax_parse(text, &builder)) {
    sys::fail("{} repeats the key \"{}\" at line {}; an object may have each key only once", source,
              sys::shorten(builder.last_key(), 80), line_of_repeated_key(text));
  }
  return builder.take();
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
