#pragma once

#include <functional>
#include <vector>

namespace shrink {

// Rising places in a list.
using Subset = std::vector<size_t>;

struct Minimised {
  Subset kept;
  // No single one more can go. It is false if the time ran out first.
  bool is_minimal = false;
};

// Delta debugging: drops ever smaller stretches while `holds` is true of the rest. That is called in up to
// `workers` threads at once, and the result does not depend on their number.
Minimised minimise(Subset all, size_t workers, const std::function<bool(const Subset&)>& holds,
                   const std::function<bool()>& is_over);

}  // namespace shrink
