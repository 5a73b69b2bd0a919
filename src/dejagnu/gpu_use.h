#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/run.h"

namespace dejagnu {

struct GpuUse {
  model::GpuNeed need = model::GpuNeed::none;
  model::GpuLocking locking = model::GpuLocking::known;

  bool operator==(const GpuUse&) const = default;
};

// Every file runs on a GPU there.
bool is_gpu_board(const std::string& board);

// Reads how a suite's files use GPUs from their text, their programs' sources, and what those load or
// include. In doubt a file gets more devices, or holds them for longer, which costs only time.
class GpuUseReader {
 public:
  explicit GpuUseReader(fs::path suite) : suite_(std::move(suite)) {}

  GpuUse use_of(const std::string& file, const std::string& board);

  struct Proc {
    std::string body;
    bool is_probe = false;
  };
  using Procs = std::map<std::string, Proc, std::less<>>;

 private:
  // The procs about locks, from all files in lib/.
  const Procs& library();

  fs::path suite_;
  std::optional<Procs> library_;
};

}  // namespace dejagnu
