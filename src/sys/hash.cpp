#include "sys/hash.h"

#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

#include <array>
#include <memory>
#include <random>

#include "sys/files.h"

namespace sys {
namespace {

std::string to_hex(XXH128_hash_t value) { return fmt::format("{:016x}{:016x}", value.high64, value.low64); }

}  // namespace

std::string hash(std::string_view data) { return to_hex(XXH3_128bits(data.data(), data.size())); }

std::string hash_file(const fs::path& path) {
  const Fd fd(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!fd) return {};
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  XXH3_128bits_reset(state.get());
  std::array<char, 131072> buffer;
  ssize_t got = 0;
  while ((got = read(fd.get(), buffer.data(), buffer.size())) > 0) {
    XXH3_128bits_update(state.get(), buffer.data(), got);
  }
  return got < 0 ? std::string() : to_hex(XXH3_128bits_digest(state.get()));
}

std::string random_hex(size_t digits) {
  thread_local std::random_device source;
  std::string out;
  while (out.size() < digits) out += fmt::format("{:08x}", source());
  return out.substr(0, digits);
}

}  // namespace sys
