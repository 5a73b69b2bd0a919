#pragma once

#include <array>
#include <vector>

#include "model/blame.h"

namespace blame {

// A set of the parts that can be swapped, one bit for each. As a mix, it is those that are the bad run's.
using Parts = unsigned;

inline constexpr Parts kDebugger = 1U << 0U;
inline constexpr Parts kCompiler = 1U << 1U;
inline constexpr Parts kDbgapi = 1U << 2U;
inline constexpr Parts kRocr = 1U << 3U;
inline constexpr Parts kHip = 1U << 4U;
inline constexpr Parts kOtherLibraries = 1U << 5U;
inline constexpr Parts kSuite = 1U << 6U;
inline constexpr Parts kFlags = 1U << 7U;
inline constexpr Parts kEnvironment = 1U << 8U;
inline constexpr Parts kRuntime = kDbgapi | kRocr | kHip | kOtherLibraries;

// In the order of model::Culprit.
inline constexpr std::array kCulprits = {kDebugger, kCompiler, kRuntime, kSuite, kFlags, kEnvironment};
inline constexpr std::array kLibraries = {kDbgapi, kRocr, kHip, kOtherLibraries};

inline std::vector<model::Culprit> culprits_in(Parts parts) {
  std::vector<model::Culprit> culprits;
  for (size_t i = 0; i < kCulprits.size(); ++i) {
    if ((parts & kCulprits.at(i)) != 0) culprits.push_back(static_cast<model::Culprit>(i));
  }
  return culprits;
}

inline sys::Strings libraries_in(Parts parts) {
  constexpr std::array kNames = {"amd-dbgapi", "ROCr", "HIP", "other libraries"};
  sys::Strings names;
  for (size_t i = 0; i < kLibraries.size(); ++i) {
    if ((parts & kLibraries.at(i)) != 0) names.emplace_back(kNames.at(i));
  }
  return names;
}

// The runtime goes by its libraries.
inline sys::Strings names_in(Parts parts) {
  sys::Strings names;
  for (const auto culprit : culprits_in(parts & ~kRuntime)) names.emplace_back(name_of(culprit));
  for (auto& name : libraries_in(parts)) names.push_back(std::move(name));
  return names;
}

}  // namespace blame
