#pragma once

#include <functional>
#include <map>
#include <optional>

#include "model/run.h"
#include "sys/process.h"

namespace gpu {

// How a probe ended, at which of its steps, and the line of its output that says most about why.
std::string probe_complaint(const sys::Output& output);

// Tells whether a device still runs a kernel: by the user's command, or by a small program built here.
class Probe {
 public:
  Probe(const model::Settings& settings, sys::Variables variables, fs::path shared);

  // Builds the program if one is needed. Returns why there can be no probe, or nothing.
  std::optional<std::string> prepare(const std::vector<model::Gpu>& gpus,
                                     const std::function<bool()>& cancelled);
  // What is wrong with the device, or nothing. Without a probe, nothing is.
  std::optional<std::string> complaint_about(const model::Gpu& gpu,
                                             const std::function<bool()>& cancelled) const;
  bool exists() const { return !argv_.empty(); }

 private:
  std::optional<std::string> build(const std::vector<model::Gpu>& gpus,
                                   const std::function<bool()>& cancelled);

  const model::Settings& settings_;
  sys::Variables variables_;
  fs::path shared_;
  sys::Strings argv_;
  // By target, why the program has no code for it.
  std::map<std::string, std::optional<std::string>> unbuilt_;
};

}  // namespace gpu
