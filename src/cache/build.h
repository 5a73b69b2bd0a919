#pragma once

#include <optional>

#include "sys/environment.h"
#include "sys/text.h"

namespace cache {

// One call of a compiler by a test.
struct Build {
  sys::Strings argv;
  sys::Variables variables;
  fs::path directory;
  // The attempt's own directories. A build that leaves anything outside them is not kept.
  fs::path tree;
  unsigned umask = 0;
  // Only its success is of use, so the product of another attempt's directory will do.
  bool is_trial = false;

  // What follows -o, made absolute; empty if there is nothing.
  fs::path product() const;
  bool is_in_tree(const fs::path& path) const;
};

// A hash of the call, and of the files that it names. The other files that it reads are in its entry.
std::string exact_key(const Build& build);

// The same without the product's name and, unless it asks for debug information, without the tree's.
// Nothing unless it is a trial, or all flags are on a list of those that let neither name into the product.
std::optional<std::string> general_key(const Build& build);

bool asks_for_debug_information(const Build& build);

}  // namespace cache
