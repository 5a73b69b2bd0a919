#pragma once

#include <map>

#include "model/attempt.h"

namespace model {

enum class Expect { fail, flaky, unsupported, skip };
constexpr auto names_of(Expect /*tag*/) { return std::array{"fail", "flaky", "unsupported", "skip"}; }

using Labels = std::map<std::string, std::string>;

// Where an expectation applies. An empty field means anywhere. `compiler` and `debugger` are version
// ranges; the rest are globs.
struct When {
  std::string toolchain;
  std::string board;
  std::string flags;
  std::string check_type;
  std::string gpu;
  std::string branch;
  std::string compiler;
  std::string debugger;
  Labels labels;

  bool operator==(const When&) const = default;
};

// An entry of the XFAIL database; docs/reference/expectations.md gives the meaning of each field.
struct Expectation {
  std::string file;
  sys::Strings checks;
  std::string pattern;
  std::vector<Kind> kinds = {Kind::wrong};
  std::string cause;
  When when;
  Expect expect = Expect::fail;
  std::string reason;
  std::string bug;
  std::string owner;
  std::string expires;

  bool operator==(const Expectation&) const = default;
};

struct ExpectationList {
  std::string name = "default";
  // A hash of the entries.
  std::string version;
  std::vector<Expectation> entries;
  // As --xfail was given it: a file, or "list=NAME". Empty if unknown.
  std::string source;

  bool operator==(const ExpectationList&) const = default;
};

}  // namespace model
