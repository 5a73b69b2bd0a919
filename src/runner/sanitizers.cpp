#include "runner/sanitizers.h"

#include <set>

#include "dejagnu/log_text.h"
#include "dejagnu/long_logs.h"
#include "judge/signature.h"
#include "sys/mapped_file.h"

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
    const sys::MappedFile report(scratch / file);
    const std::string summary = dejagnu::sanitizer_summary(report.text());
    model::Failure failure{
        .kind = model::Kind::sanitizer,
        .position = static_cast<int>(attempt.checks.size()),
        .cause = sys::shorten(dejagnu::apply_masks(summary, masks), 300),
        .detail = dejagnu::apply_masks(dejagnu::cut_around(sys::trim(report.text()), summary, 4000), masks)};
    if (failure.cause.empty()) continue;
    attempt.evidence.push_back(file);
    if (seen.insert(judge::identity_of(failure)).second) attempt.failures.push_back(std::move(failure));
  }
}

}  // namespace runner
