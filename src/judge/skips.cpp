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
  // Its words may be others each time.
  if (std::ranges::any_of(attempt.notes, [](const std::string& note) {
        return note.starts_with("WARNING:") && !note.ends_with(kSurvivors);
      }))
    skips.emplace_back("whatever it warned of");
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

bool has_only_declared_skips(const model::Attempt& attempt, const Matcher& matcher,
                             const Matcher::Entries& entries) {
  return std::ranges::all_of(attempt.checks, [&](const model::Check& check) {
    return !is_skip(check.outcome) || matcher.allows_skip(entries, model::bare_name(check.name));
  });
}

bool all_skipped_as_declared(const model::JobResults& jobs) {
  return !jobs.empty() && std::ranges::all_of(jobs, [](const model::JobResult* job) {
    return job->status == model::Status::skipped && job->may_skip && job->job->left_out.empty();
  });
}

bool took_a_tools_word(const model::JobResult& job) {
  return job.deciding != nullptr && !job.reused() && job.status != model::Status::failed &&
         (job.deciding->probed || !skips_in(*job.deciding).empty());
}

}  // namespace judge
