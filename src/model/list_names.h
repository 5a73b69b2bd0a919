#pragma once

#include <vector>

#include "model/expectation.h"

namespace model {

inline constexpr const char* kDefaultList = "default";
inline constexpr const char* kBundledList = "bundled";

// The last of a run's lists that the user had to name; null if there is none.
inline const ExpectationList* named_list(const std::vector<ExpectationList>& lists) {
  const ExpectationList* named = nullptr;
  for (const auto& list : lists) {
    if (list.name != kDefaultList && list.name != kBundledList) named = &list;
  }
  return named;
}

}  // namespace model
