#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>

#include "model/run.h"

namespace support {

// The message of the sys::Error that the action throws; empty if it throws none.
std::string error_of(const std::function<void()>& action);

// Reads an attempt from lines of a .sum, such as "PASS: one" and "ERROR: two". A last line "killed" leaves
// it unfinished.
model::Attempt attempt_of(const sys::Strings& lines, const model::JobKey& job = {"gdb.x/a.exp", "gcc"});
// A run whose plan has the job of each attempt. Attempts of one job are numbered in order.
model::Run run_of(std::vector<model::Attempt> attempts);

// Draws the inputs of a property, so that a failing case can be shrunk.
struct Draw {
  int below(int limit) const;
  // Any bytes, with line breaks, backslashes, escapes and broken UTF-8 more likely than chance has them.
  std::string bytes() const;
  template <typename Value>
  Value one_of(const std::vector<Value>& values) const {
    return values[below(static_cast<int>(values.size()))];
  }
};

// Checks with RapidCheck, from a fixed seed, that the property returns true.
testing::AssertionResult always(const std::function<bool(const Draw&)>& property);

}  // namespace support
