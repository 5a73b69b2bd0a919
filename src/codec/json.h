#pragma once

#include <nlohmann/json.hpp>

#include "sys/error.h"

// JSON text for strings that are bytes. A byte that is not part of valid UTF-8 is written as the
// private-use character U+F700 + byte. Those characters, where they really occur, are escaped byte by byte
// in the same way, so parse(dump(x)) is always x, and ordinary names read as themselves.
namespace codec {

using Json = nlohmann::ordered_json;

enum class Layout { compact, indented };

std::string dump(Json value, Layout layout = Layout::compact);
// `source` names the text in messages. A repeated key is refused, and so is nesting deeper than any of
// our formats.
Json parse(std::string_view text, std::string_view source);

// The library's message without its error number.
std::string explain(const Json::exception& error);
// Refuses a document that has no "format" number, or a newer one than `known`.
void require_format(const Json& document, int known, std::string_view source);

// Runs `read`, and turns a missing key or a wrong type into an error that names the source.
template <typename Read>
auto reading(std::string_view source, Read read) {
  try {
    return read();
  } catch (const Json::exception& error) {
    sys::fail("{} is malformed: {}", source, explain(error));
  }
}

}  // namespace codec
