#pragma once

#include "model/run.h"
#include "trends/flakiness.h"

// What the tries of `dejaroc stress` show. Nothing here runs or reads anything.
namespace stress {

using model::name_of;

enum class Mode { plain, load, read1, readmore };
constexpr auto names_of(Mode /*tag*/) { return std::array{"plain", "load", "read1", "readmore"}; }

struct Try {
  Mode mode = Mode::plain;
  const model::Attempt* attempt = nullptr;
};

// A check that failed, or that did not come out the same in all tries.
struct Finding {
  model::JobKey job;
  // For a failure with no check, its kind and cause.
  std::string check;
  // The tries in which it went otherwise than at its best, among those that got to it.
  std::map<Mode, trends::Rate> rates;
  // The plainest that no other mode clearly beats.
  Mode mode = Mode::plain;
  // One of those tries in that mode, and one in which it went well, if there is any.
  Try bad;
  Try good;
  // If it is no failure, it has other outcomes, or is sometimes absent. These are then those two.
  const model::Failure* failure = nullptr;
  std::optional<model::Check> bad_check;
  std::optional<model::Check> good_check;
};

// The tries are those of one job. What only follows from another failure is left out.
std::vector<Finding> findings_in(const std::vector<Try>& tries);

}  // namespace stress
