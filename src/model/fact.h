#pragma once

#include "model/enum_names.h"

namespace model {

// What a verdict is about; what else a result can depend on; and what only helps a reader.
enum class Scope { tested, machine, context };
constexpr auto names_of(Scope /*tag*/) { return std::array{"tested", "machine", "context"}; }

// One thing that is known about what a run tested, or where.
struct Fact {
  std::string name;
  // To show. Empty means none, as in no flags.
  std::string value;
  // If there is one, it is compared in place of the value.
  std::string digest;
  Scope scope = Scope::tested;
  // Set if it bears on the jobs of this toolchain alone.
  std::string toolchain;
  // Why it could not be seen in full, if that is so.
  std::string doubt;

  bool operator==(const Fact&) const = default;
};
using Facts = std::vector<Fact>;

struct Difference {
  std::string what;
  std::string before;
  std::string after;
  Scope scope = Scope::tested;
  std::string toolchain;

  bool operator==(const Difference&) const = default;
};

}  // namespace model
