#include "sys/unpack.h"

#include <archive.h>

#include <array>
#include <memory>

namespace sys {

std::string read_unpacked(const fs::path& path, size_t limit) {
  std::string packed = read_text(path, limit);
  if (packed.empty()) return packed;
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
  if (archive_filter_code(reader.get(), 0) == ARCHIVE_FILTER_NONE) return packed;

  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(reader.get(), &entry);
  if (status == ARCHIVE_EOF) return {};
  if (status != ARCHIVE_OK) refuse();
  std::string text;
  std::array<char, 65536> buffer;
  while (const la_ssize_t got = archive_read_data(reader.get(), buffer.data(), buffer.size())) {
    if (got < 0) refuse();
    if (text.size() + got > limit)
      fail("{} unpacks to more than the limit of {} MB", path, limit / kMegabyte);
    text.append(buffer.data(), got);
  }
  return text;
}

}  // namespace sys
