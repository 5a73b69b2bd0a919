#pragma once

#include "blame/parts.h"
#include "sys/environment.h"

// The runtime is what lies in lib/ of a ROCm tree. Either tree may be empty, for none.
namespace blame {

struct Trees {
  fs::path good;
  fs::path bad;
};

Parts differing_libraries(const Trees& trees);

// Fills `directory` with links to each library in the tree that the mix takes it from.
void link_libraries(const Trees& trees, Parts new_parts, const fs::path& directory);

// A wrapper or an RPATH may overrule LD_LIBRARY_PATH. Throws if the debugger then loads one of the
// `differing` libraries from the wrong tree.
void require_libraries(const Trees& trees, Parts new_parts, Parts differing, const fs::path& debugger,
                       const sys::Variables& variables);

}  // namespace blame
