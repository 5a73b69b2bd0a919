#pragma once

#include "model/judgement.h"

// What a later attempt says about an earlier one.
namespace judge {

// Whether `retry` shows that it got past `failure` of `earlier`, rather than skipped it.
bool got_past(const model::Attempt& retry, const model::Attempt& earlier, const model::Failure& failure);

// Whether two failures, of two attempts of one job, are the same failure.
bool same_failure(const model::Failure& one, const model::Failure& other);
bool same_failures(const model::Attempt& one, const model::Attempt& other);

// What moving a GPU job between devices showed; empty if nothing. `passed` is the retry that cleared it.
std::string gpu_finding(const std::vector<const model::Attempt*>& failed, const model::Attempt* passed);

// The checks that passed in `before` and that `now` skips, by name or by giving up ahead of them.
std::vector<model::CheckId> newly_skipped(const model::Attempt& before, const model::Attempt& now);

}  // namespace judge
