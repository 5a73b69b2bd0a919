#include "runner/sanitizers.h"

#include <set>

#include "dejagnu/log_text.h"
#include "judge/signature.h"
#include "sys/files.h"

namespace runner {

void collect_sanitizer_reports(const fs::path& scratch, const std::vector<dejagnu::Mask>& masks,
                               model::Attempt& attempt) {
  std::set<std::string> files;
  for (const auto& entry : fs::directory_iterator(scratch)) {
    if (entry.path().filename().native().starts_with(fmt::format("{}.", kSanitizerLog)))
      files.insert(entry.path().filename());
  }
  std::set<std::string> seen;
  for (const auto& file : files) {
    const std::string report =
        dejagnu::apply_masks(sys::read_if_there(scratch / file, sys::kMegabyte), masks);
    model::Failure failure{.kind = model::Kind::sanitizer,
                           .position = static_cast<int>(attempt.checks.size()),
                           .cause = sys::shorten(dejagnu::sanitizer_summary(report), 300),
                           .detail = sys::shorten(sys::trim(report), 4000)};
    if (failure.cause.empty()) continue;
    attempt.evidence.push_back(file);
    if (seen.insert(judge::signature_of(failure)).second) attempt.failures.push_back(std::move(failure));
  }
}

}  // namespace runner
