#pragma once

#include <functional>
#include <map>
#include <optional>

#include "blame/parts.h"

// The reasoning of `dejaroc blame`. It runs nothing itself.
namespace blame {

// So many more tries of each of these jobs, by their places, in one mix.
struct Request {
  Parts mix = 0;
  std::vector<size_t> jobs;
  int tries = 1;
};

struct Count {
  int failed = 0;
  int passed = 0;
  int unclear = 0;
  std::string remark;

  int tries() const { return failed + passed + unclear; }
};
using Counts = std::map<std::pair<Parts, size_t>, Count>;

// Carries the requests out, and adds each try to the counts. One that cannot be made is unclear.
using Lab = std::function<void(const std::vector<Request>&, Counts&)>;

struct Answer {
  enum class Kind { parts, flaky, machine, unknown };
  Kind kind = Kind::unknown;
  // The smallest set that turns good into bad.
  Parts parts = 0;
  // Whether the bad side passes with those parts old; nothing if that is unclear.
  std::optional<bool> cures;
  // For `unknown`, why. For the others, what else to know.
  std::string remark;
  std::vector<size_t> jobs;
};

struct Circumstances {
  Parts differing = 0;
  // Why a side may not be here what it was there; empty if it is the same.
  std::string doubt_of_good;
  std::string doubt_of_bad;
  // Whether the job is known to have passed on the good side.
  std::function<bool(size_t job)> was_good = [](size_t) { return true; };
};

// `jobs` failed in the same way, and the quickest comes first. Each is in one of the answers.
std::vector<Answer> inquire(const std::vector<size_t>& jobs, const Circumstances& circumstances,
                            const Lab& lab, Counts& counts);

}  // namespace blame
