#include "judge/skips.h"

#include <re2/re2.h>

#include "sys/hash.h"

namespace judge {

sys::Strings skips_in(const model::Attempt& attempt) {
  static const RE2 number(R"(0x[0-9a-fA-F]+|\d{3,})", RE2::Latin1);
  sys::Strings skips = attempt.failed_probes;
  for (const auto& check : attempt.checks) {
    if (is_skip(check.outcome)) skips.push_back(check.name);
  }
  if (attempt.checks.empty() && attempt.failures.empty()) skips.emplace_back("the whole file");
  for (auto& skip : skips) RE2::GlobalReplace(&skip, number, "_");
  std::ranges::sort(skips);
  return skips;
}

std::string skips_of(const model::Attempt& attempt) {
  const sys::Strings skips = skips_in(attempt);
  if (skips.empty()) return {};
  return sys::hash(fmt::format("{} {}", tally(attempt.checks)[model::Outcome::pass], fmt::join(skips, "\n")))
      .substr(0, 12);
}

bool took_a_tools_word(const model::JobResult& job) {
  return job.deciding != nullptr && !job.reused() && job.status != model::Status::failed &&
         (job.deciding->probed || !skips_in(*job.deciding).empty());
}

}  // namespace judge
