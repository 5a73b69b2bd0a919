#pragma once

#include <map>
#include <set>

#include "model/attempt.h"

// Did attempt B reach what attempt A reached? Retries, repro, baselines, diff and the pages all ask it here.
namespace judge {

enum class Ending { ran_out, no_build, tcl_error, died, cut_off };
Ending ending_of(const model::Attempt& attempt);

// Whether two failures, of two attempts of one job, are the same failure.
bool same_failure(const model::Failure& one, const model::Failure& other);
bool same_failures(const model::Attempt& one, const model::Attempt& other);

// A stored failure may have in its name what has since become a remark.
void renew_identities(model::Attempt& attempt);

// Whether two attempts ran the same test file. Only an edit may take a pass away without losing it.
enum class Text { same, edited };
Text text_of(const model::Attempt& a, const model::Attempt& b, Text if_unknown);

// Aligns two attempts, in linear time, into the checks that they share and the gaps between those. B gave up
// in a gap if it has more skips there than A, or if no shared pass follows and B did not end on a pass. A gap
// with the same outcomes under other names is a renaming. Both attempts must outlive it.
class Comparison {
 public:
  Comparison(const model::Attempt& a, const model::Attempt& b, Text text);

  // The places of A's passes that lie where B gave up or, with the same text, that B simply lacks.
  const std::vector<size_t>& lost() const { return lost_; }
  // How many more B lacks, after an edit.
  size_t removed() const { return removed_; }

  // B tested something, lost nothing, and gave up nowhere that A failed. A retry or a repro that reaches, and
  // has no unexpected failure, clears A.
  bool reaches() const;
  // A has this failure of B's too.
  bool has_counterpart(const model::Failure& failure) const;
  // It is nothing new. A failure with no check has no name to go by, so it must not have come sooner.
  bool is_known(const model::Failure& failure) const {
    return has_counterpart(failure) && (failure.check || lost_.empty());
  }

 private:
  using Outcomes = std::vector<model::Outcome>;
  // A's checks from `begin` up to `end`, and what B has in their place.
  struct Gap {
    size_t begin = 0;
    size_t end = 0;
    Outcomes theirs;
    bool gave_up = false;
  };

  void align();
  void weigh(Gap& gap, bool nothing_follows, Text text);
  bool dodges(const model::Failure& failure) const;

  const model::Attempt& a_;
  const model::Attempt& b_;
  std::vector<Gap> gaps_;
  // How many gaps a shared pass follows.
  size_t gaps_before_last_pass_ = 0;
  std::vector<size_t> lost_;
  size_t removed_ = 0;
  std::map<std::pair<std::string_view, int>, model::Kind> failed_checks_;
  std::set<std::string> other_failures_;
};

}  // namespace judge
