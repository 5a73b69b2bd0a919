#include "sys/unpack.h"

#include <archive.h>

#include <array>
#include <memory>

#include "sys/machine.h"

namespace sys {
namespace {

// Up to here a text is kept as it comes. A longer one is measured first, so that a bomb takes no memory.
constexpr size_t kLongestUnmeasured = 32 * kMegabyte;

// Gives `take` the text piece by piece. False if the data is not packed.
template <typename Take>
bool unpack(const std::string& packed, const fs::path& path, Take take) {
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(), archive_read_free);
  const auto refuse = [&] {
    const char* why = archive_error_string(reader.get());
    fail("cannot unpack {}, which is damaged or cut off: {}", path, why != nullptr ? why : "bad data");
  };
  archive_read_support_filter_gzip(reader.get());
  archive_read_support_filter_xz(reader.get());
  archive_read_support_filter_zstd(reader.get());
  archive_read_support_format_raw(reader.get());
  archive_read_support_format_empty(reader.get());
  if (archive_read_open_memory(reader.get(), packed.data(), packed.size()) != ARCHIVE_OK) refuse();
  if (archive_filter_code(reader.get(), 0) == ARCHIVE_FILTER_NONE) return false;

  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(reader.get(), &entry);
  if (status == ARCHIVE_EOF) return true;
  if (status != ARCHIVE_OK) refuse();
  std::array<char, 65536> buffer;
  while (const la_ssize_t got = archive_read_data(reader.get(), buffer.data(), buffer.size())) {
    if (got < 0) refuse();
    take(std::string_view(buffer.data(), got));
  }
  return true;
}

}  // namespace

void require_memory(size_t bytes, const fs::path& path, size_t usable) {
  if (bytes > usable) fail("{} is too large for the {} MB of memory here", path, usable / kMegabyte);
}

std::string read_unpacked(const fs::path& path, size_t limit) {
  const size_t usable = usable_memory();
  // A text that grows as it is read is for a moment there twice.
  if (std::error_code error; fs::is_regular_file(path, error) && fs::file_size(path) <= limit)
    require_memory(2 * fs::file_size(path), path, usable);
  std::string packed = read_text(path, limit);
  if (packed.empty()) return packed;

  std::string text;
  size_t size = 0;
  const bool is_packed = unpack(packed, path, [&](std::string_view piece) {
    size += piece.size();
    if (size > limit) fail("{} unpacks to more than the limit of {} MB", path, limit / kMegabyte);
    require_memory(2 * size, path, usable);
    if (size <= kLongestUnmeasured) text += piece;
  });
  if (!is_packed) return packed;
  if (size > kLongestUnmeasured) {
    text.clear();
    text.reserve(size);
    unpack(packed, path, [&](std::string_view piece) { text += piece; });
  }
  return text;
}

}  // namespace sys
