#include "blame/inquiry.h"

#include <bit>

#include "repro/reproduction.h"

namespace blame {
namespace {

// A job that fails by chance, at any rate, fails this often on one side and passes this often on the other
// once in a thousand times at most.
constexpr int kSteadyTries = 5;
constexpr int kTriesPerRound = 10;
constexpr int kMostTriesToSeeIt = 50;
constexpr int kFailuresForARate = 5;

enum class Result { fails, passes, unclear };

trends::Rate rate_of(const Count& count) { return {count.failed, count.failed + count.passed}; }

class Inquiry {
 public:
  Inquiry(const Circumstances& circumstances, const Lab& lab, Counts& counts)
      : circumstances_(circumstances), all_(circumstances.differing), lab_(lab), counts_(counts) {}

  Answer about(size_t job) {
    job_ = job;
    needed_ = kSteadyTries;
    is_steady_ = true;
    if (auto answer = confirm_ends()) return *answer;
    std::vector<Parts> units;
    for (const Parts unit : kCulprits) {
      if ((unit & all_) != 0) units.push_back(unit & all_);
    }
    const auto found = smallest(0, units);
    if (!found && is_steady_ && count(all_).tries() < kMostTriesToSeeIt && has_wavered()) {
      // It only seemed steady.
      try_up_to({all_}, kMostTriesToSeeIt);
      doubt_.clear();
      return about(job);
    }
    if (!found) return unknown(doubt_);
    Answer answer{.kind = Answer::Kind::parts, .parts = *found};
    units.clear();
    std::ranges::copy_if(kLibraries, std::back_inserter(units),
                         [&](Parts one) { return (one & *found) != 0; });
    if (units.size() > 1) answer.parts = smallest(*found & ~kRuntime, units).value_or(*found);
    if (const Result rest = settle(all_ & ~answer.parts); rest != Result::unclear)
      answer.cures = rest == Result::passes;
    if (!is_steady_) {
      const Count& bad = count(all_);
      answer.remark = fmt::format("it fails in only {} of {} tries", bad.failed, bad.tries());
    }
    return answer;
  }

  // Those of the jobs that one try in each telling mix shows to have the same answer.
  std::vector<size_t> agreeing(const Answer& answer, std::vector<size_t> jobs) {
    const bool is_machine = answer.kind == Answer::Kind::machine;
    if (!is_steady_ || (answer.kind != Answer::Kind::parts && !is_machine)) return {};
    std::vector<Request> requests;
    // The run itself has shown that they fail with everything new.
    if (answer.parts != all_ || is_machine) requests.push_back({answer.parts, jobs});
    for (const Parts unit : units_of(answer.parts)) requests.push_back({answer.parts & ~unit, jobs});
    lab_(requests, counts_);
    std::erase_if(jobs, [&](size_t job) {
      return (is_machine && !circumstances_.was_good(job)) ||
             std::ranges::any_of(requests, [&](const Request& request) {
               const Count& one = counts_[{request.mix, job}];
               return (request.mix == answer.parts ? one.failed : one.passed) != one.tries();
             });
    });
    return jobs;
  }

 private:
  static Answer unknown(std::string why) { return {.remark = std::move(why)}; }

  static std::vector<Parts> units_of(Parts parts) {
    std::vector<Parts> units;
    for (; parts != 0; parts &= parts - 1)
      units.push_back(1U << static_cast<unsigned>(std::countr_zero(parts)));
    return units;
  }

  const Count& count(Parts mix) { return counts_[{mix, job_}]; }

  bool has_wavered() const {
    return std::ranges::any_of(counts_, [&](const auto& one) {
      return one.first.second == job_ && one.second.failed > 0 && one.second.passed > 0;
    });
  }

  void try_up_to(const std::vector<Parts>& mixes, int tries) {
    std::vector<Request> requests;
    for (const Parts mix : mixes) {
      const bool is_asked = std::ranges::count(requests, mix, &Request::mix) > 0;
      const Count& so_far = count(mix);
      const bool is_futile = so_far.unclear > 0 && so_far.unclear == so_far.tries();
      if (so_far.tries() < tries && !is_asked && !is_futile)
        requests.push_back({mix, {job_}, tries - so_far.tries()});
    }
    if (!requests.empty()) lab_(requests, counts_);
  }

  std::string why_unclear(Parts mix) {
    const Count& one = count(mix);
    return one.remark.empty() ? fmt::format("it fails in {} of {} tries", one.failed, one.tries())
                              : one.remark;
  }

  // Nothing if the bad side fails and the good one does not, so that the search can begin.
  std::optional<Answer> confirm_ends() {
    try_up_to({all_, 0}, kSteadyTries);
    for (int tries = kTriesPerRound;
         count(all_).passed > 0 && count(all_).failed < kFailuresForARate && tries <= kMostTriesToSeeIt;
         tries += kTriesPerRound)
      try_up_to({all_}, tries);
    const Count& bad = count(all_);
    const auto flaky = [](const char* remark) {
      return Answer{.kind = Answer::Kind::flaky, .remark = remark};
    };
    if (bad.failed == 0 && bad.passed == 0) return unknown("the bad side shows nothing here: " + bad.remark);
    if (bad.failed == 0 && !circumstances_.doubt_of_bad.empty())
      return unknown("the bad side passes here, but " + circumstances_.doubt_of_bad);
    is_steady_ = bad.passed == 0;
    if (is_steady_ && bad.unclear > 0) return unknown("the bad side does not always show it: " + bad.remark);
    if (!is_steady_ && all_ == 0) return flaky("and nothing differs from the good side");
    if (!is_steady_ && bad.failed < kFailuresForARate)
      return flaky("which is too seldom to test the changes");
    if (!is_steady_) needed_ = repro::tries_needed(rate_of(bad).interval().low) + bad.tries();
    if (settle(0) == Result::passes) return std::nullopt;

    if (count(0).failed == 0) return unknown("the good side shows nothing here: " + count(0).remark);
    try_up_to({all_, 0}, 2 * kTriesPerRound);
    const Count& good = count(0);
    if (rate_of(good).interval().high < rate_of(bad).interval().low)
      return unknown(
          fmt::format("the good side fails too, if only in {} of {} tries", good.failed, good.tries()));
    is_steady_ = bad.passed == 0 && good.passed == 0;
    if (!is_steady_) return flaky("and the good side fails too");
    if (!circumstances_.doubt_of_good.empty())
      return unknown("the good side fails too, but " + circumstances_.doubt_of_good);
    if (!circumstances_.was_good(job_))
      return unknown("the good side fails too, and is not known to have passed this job");
    return Answer{.kind = Answer::Kind::machine};
  }

  // A steady job must do the same in every try. A flaky one fails if it does so twice.
  Result settle(Parts mix) {
    const Count& one = count(mix);
    for (int tries = kSteadyTries; one.failed < 2 && tries < needed_; tries *= 2) try_up_to({mix}, tries);
    if (is_steady_ || one.failed < 2) try_up_to({mix}, needed_);
    if (!is_steady_ && one.failed == 1) try_up_to({mix}, 2 * needed_);
    if (is_steady_ ? one.failed == one.tries() : one.failed >= 2) return Result::fails;
    return one.failed == 0 && one.passed >= needed_ ? Result::passes : Result::unclear;
  }

  // `base` passes, and fails with all units. Nothing if no set is known to be needed whole.
  std::optional<Parts> smallest(Parts base, const std::vector<Parts>& units) {
    for (size_t size = 1; size <= units.size(); ++size) {
      std::vector<Parts> mixes;
      for (unsigned chosen = 1; chosen < 1U << units.size(); ++chosen) {
        if (static_cast<size_t>(std::popcount(chosen)) != size) continue;
        Parts& mix = mixes.emplace_back(base);
        for (size_t i = 0; i < units.size(); ++i) mix |= ((chosen >> i) & 1U) != 0 ? units[i] : 0;
      }
      try_up_to(mixes, 1);
      for (const Parts mix : mixes) {
        if ((is_steady_ && count(mix).failed == 0) || settle(mix) != Result::fails) continue;
        const auto is_needed = [&](Parts unit) { return (unit & mix) == 0 || is_spared_by(mix, unit); };
        if (std::ranges::all_of(units, is_needed)) return mix;
      }
    }
    return std::nullopt;
  }

  bool is_spared_by(Parts mix, Parts unit) {
    if (settle(mix & ~unit) == Result::passes) return true;
    if (doubt_.empty()) {
      doubt_ =
          fmt::format("it fails with the new {}; with only the new {}, {}", sys::join(names_in(mix), " and "),
                      sys::join(names_in(mix & ~unit), " and "), why_unclear(mix & ~unit));
    }
    return false;
  }

  const Circumstances& circumstances_;
  Parts all_;
  const Lab& lab_;
  Counts& counts_;
  size_t job_ = 0;
  bool is_steady_ = true;
  // So many passes show that a mix does not fail.
  int needed_ = kSteadyTries;
  std::string doubt_;
};

}  // namespace

std::vector<Answer> inquire(const std::vector<size_t>& jobs, const Circumstances& circumstances,
                            const Lab& lab, Counts& counts) {
  std::vector<Answer> answers;
  for (std::vector<size_t> open = jobs; !open.empty();) {
    Inquiry inquiry(circumstances, lab, counts);
    Answer& answer = answers.emplace_back(inquiry.about(open[0]));
    answer.jobs = {open[0]};
    open.erase(open.begin());
    if (!open.empty()) std::ranges::copy(inquiry.agreeing(answer, open), std::back_inserter(answer.jobs));
    std::erase_if(open, [&](size_t job) { return sys::has(answer.jobs, job); });
  }
  return answers;
}

}  // namespace blame
