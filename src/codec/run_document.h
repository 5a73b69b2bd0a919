#pragma once

#include <functional>

#include "model/run.h"
#include "sys/files.h"

// A run as one document, to upload or download. It is a zstd frame of JSON lines: first run.json, then any
// number of {"attempt": ...}, {"baseline": ...} and {"log": NAME, "text": ...}. A transcript is
// such a log too.
namespace codec {

inline constexpr size_t kLargestDocument = 64 * sys::kMegabyte;
inline constexpr size_t kLargestUnpackedDocument = 256 * sys::kMegabyte;
inline constexpr size_t kLongestDocumentLine = 32 * sys::kMegabyte;
inline constexpr size_t kMostDocumentLines = 500'000;

struct PackedRun {
  std::string bytes;
  // Those that would have taken the document past its limits.
  size_t logs_left_out = 0;
};

PackedRun encode_document(const model::Run& run, const sys::Strings& log_names,
                          const std::function<std::string(const std::string& name)>& read_log);

struct RunDocument {
  model::Run run;
  // A name is only ever a key, and never a path.
  std::map<std::string, std::string> logs;
};

// The document is another machine's word: its limits are checked, and that its numbers make sense.
RunDocument decode_document(std::string_view bytes, std::string_view source);

}  // namespace codec
