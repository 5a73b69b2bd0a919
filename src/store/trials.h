#pragma once

#include "store/history.h"

// What the writer and the readers of the `trials` table share, for this folder only.
namespace store {

// Packs numbers as four bytes each, low first.
inline void append_number(std::string& bytes, int64_t number) {
  for (unsigned change = 0; change < 32; change += 8) bytes += static_cast<char>(number >> change);
}

inline uint32_t number_at(const char* bytes) {
  const auto byte = [&](int index) {
    return static_cast<uint32_t>(static_cast<unsigned char>(bytes[index]));
  };
  return byte(0) | byte(1) << 8U | byte(2) << 16U | byte(3) << 24U;
}

struct WindowRun {
  int64_t sequence = 0;
  std::string id;
  double started = 0;
  std::string commit;
};

// Newest first.
std::vector<WindowRun> runs_in(const Database& database, const Window& window);
std::map<int64_t, model::Configuration> configurations_in(const Database& database, const Window& window);

}  // namespace store
