#include "sys/sparse_copy.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "sys/files.h"

namespace sys {
namespace {

constexpr size_t kBlock = 4096;

bool begins_with_zeros(std::string_view data) {
  static constexpr std::array<char, kBlock> kZeros{};
  return data.starts_with(std::string_view(kZeros.data(), std::min(kBlock, data.size())));
}

// Some file systems, such as NFS 3, do not say where a file's holes are, so the data is looked at too.
void write_all_but_zeros(const Fd& file, off_t offset, std::string_view data, const fs::path& name) {
  while (!data.empty()) {
    const bool zeros = begins_with_zeros(data);
    size_t length = kBlock;
    while (length < data.size() && begins_with_zeros(data.substr(length)) == zeros) length += kBlock;
    length = std::min(length, data.size());
    if (!zeros) {
      if (lseek(file.get(), offset, SEEK_SET) < 0) fail_errno("write", name);
      write_all(file, data.substr(0, length), name);
    }
    offset += static_cast<off_t>(length);
    data.remove_prefix(length);
  }
}

}  // namespace

void copy_sparse(const fs::path& from, const fs::path& to) {
  const Fd source = open_file(from, O_RDONLY | O_NONBLOCK);
  struct stat info {};
  if (fstat(source.get(), &info) != 0 || !S_ISREG(info.st_mode)) fail("{} is not a plain file", from);
  unlink(to.c_str());
  const Fd copy(open(to.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!copy) fail_errno("write", to);
  try {
    std::string buffer(std::min<size_t>(info.st_size, kMegabyte), '\0');
    for (off_t offset = 0; offset < info.st_size;) {
      const off_t next_data = lseek(source.get(), offset, SEEK_DATA);
      if (next_data < 0 && errno == ENXIO) break;
      offset = std::max(offset, next_data);
      const ssize_t got = TEMP_FAILURE_RETRY(pread(source.get(), buffer.data(), buffer.size(), offset));
      if (got < 0) fail_errno("read", from);
      if (got == 0) break;
      write_all_but_zeros(copy, offset, std::string_view(buffer.data(), got), to);
      offset += got;
    }
    if (ftruncate(copy.get(), info.st_size) != 0) fail_errno("write", to);
  } catch (const Error&) {
    unlink(to.c_str());
    throw;
  }
  // Some mounts have no modes.
  fchmod(copy.get(), info.st_mode & ACCESSPERMS);
}

}  // namespace sys
