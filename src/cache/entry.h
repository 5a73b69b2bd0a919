#pragma once

#include <vector>

#include "cache/build.h"
#include "cache/file_states.h"

namespace cache {

// What one build depended on and what it made. A path in an entry is absolute, or relative to the attempt's
// tree, or empty for the product.
struct Entry {
  struct Input {
    std::string path;
    Depth depth = Depth::kind;
    // Those of its FileState; the stamp only if it was settled.
    std::string state;
    std::string stamp;

    bool operator==(const Input&) const = default;
  };
  struct Output {
    std::string path;
    unsigned mode = 0;
    std::string bytes;

    bool operator==(const Output&) const = default;
  };

  std::vector<Input> inputs;
  std::vector<Output> outputs;
  std::string messages;

  bool operator==(const Entry&) const = default;
};

inline constexpr size_t kLargestEntry = size_t{256} << 20U;

std::string path_in_entry(const Build& build, const std::string& path);

// The key goes into the checksum, so that an entry under another's name counts as damaged.
std::string encode(const Entry& entry, std::string_view key);
// Nothing if it is damaged.
std::optional<Entry> decode(std::string_view bytes, std::string_view key);

// Whether the build would now see all that the entry's did.
bool still_holds(const Entry& entry, const Build& build, const FileStates& states);

// As a linker does, this makes new files, with the time of now. Throws if it cannot.
void restore(const Entry& entry, const Build& build);

// The first output that is not the same in both; nothing if all are, and so are the messages.
std::optional<std::string> first_difference(const Entry& kept, const Entry& fresh, const Build& build);

}  // namespace cache
