#pragma once

#include <string>
#include <vector>

#include "model/run.h"

namespace judge {

struct UnmetCondition {
  // "toolchain", "label os".
  std::string name;
  std::string wanted;
  std::string found;
};

// Tests entries' conditions against the jobs of one toolchain and board. The run must outlive it.
class Circumstances {
 public:
  Circumstances(const model::Run& run, const model::JobKey& job);

  std::vector<UnmetCondition> unmet(const model::When& when) const;

 private:
  const model::Run& run_;
  model::Configuration here_;
  std::string compiler_version_;
  std::string debugger_version_;
};

}  // namespace judge
