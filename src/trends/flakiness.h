#pragma once

#include <span>

#include "model/run.h"

// The statistics of failures over many runs.
namespace trends {

struct Interval {
  double low = 0;
  double high = 1;
};

// So many failures in so many tries.
struct Rate {
  int failures = 0;
  int tries = 0;

  double value() const { return tries == 0 ? 0 : static_cast<double>(failures) / tries; }
  // Wilson's 95% interval, which stays honest with few tries; 0 to 1 with none.
  Interval interval() const;

  bool operator==(const Rate&) const = default;
};

enum class Factor { toolchain, gpu, host };
constexpr auto names_of(Factor /*tag*/) { return std::array{"toolchain", "gpu", "host"}; }

// Failures go with one value of a factor.
struct Association {
  Factor factor = Factor::toolchain;
  std::string value;
  Rate there;
  Rate elsewhere;
};

// The tries that had one value of a factor.
struct Share {
  std::string_view value;
  Rate rate;
};

// The value that has more of the failures than chance explains, if there is one: by Fisher's exact test at
// 1%, divided by the number of values. An empty value is unknown, or no GPU, and is never named.
std::optional<Association> find_association(Factor factor, std::span<const Share> shares);

// A bad host makes its kind of GPU look bad, and the other way round. Drops the one that the other explains.
void drop_explained(std::vector<Association>& associations);

struct FlakyJob {
  model::JobKey job;
  // Runs in which it flaked, of those in which it flaked or went well.
  Rate rate;
  // Runs in which it failed for good, which the rate leaves out.
  int failed_runs = 0;
  // The time of the attempts that its flakes made worthless.
  double wasted_seconds = 0;
  // The newest run in which it flaked, and when that began.
  std::string last_run;
  double last_time = 0;
  std::vector<Association> associations;
};

// By the low end of the interval, so that 1 of 2 does not stand above 40 of 100; then by time wasted.
void rank(std::vector<FlakyJob>& jobs);

}  // namespace trends
