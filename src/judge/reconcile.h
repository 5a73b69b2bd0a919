#pragma once

#include <optional>
#include <vector>

#include "model/attempt.h"

namespace judge {

// Makes two attempts of a job comparable where one is known only from a .sum. What that cannot show is taken
// from the fuller account: the order of sorted lines, the rest of a name after a line break, and the kind of
// the failure behind the same line. A failure of the later attempt never gets a counterpart for which the
// earlier one's lines give no ground.
class Reconciled {
 public:
  // Both attempts must outlive it. At most one is copied, and none where both are their runner's.
  Reconciled(const model::Attempt& earlier, const model::Attempt& later);

  const model::Attempt& earlier() const { return new_earlier_ ? *new_earlier_ : earlier_; }
  const model::Attempt& later() const { return new_later_ ? *new_later_ : later_; }
  // For each failure of the later attempt as it was given, that of later(). It is null for one with no check
  // that has turned out to be one of the earlier attempt's, or none.
  std::vector<const model::Failure*> later_failures() const;

 private:
  const model::Attempt& earlier_;
  const model::Attempt& later_;
  std::optional<model::Attempt> new_earlier_;
  std::optional<model::Attempt> new_later_;
  // Where each check of the later attempt has gone.
  std::vector<size_t> places_;
};

// A test may put any words after the name of a check that fails, as in "step (too far)". Returns the attempt
// without those of a name that the other lacks, where only the other has the name without them, and does not
// fail it; nothing if there are none.
std::optional<model::Attempt> without_own_remarks(const model::Attempt& attempt, const model::Attempt& other);

}  // namespace judge
