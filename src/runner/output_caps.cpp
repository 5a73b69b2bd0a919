#include "runner/output_caps.h"

#include <tuple>

#include "dejagnu/long_logs.h"

namespace runner {
namespace {

constexpr size_t kLargestLog = 256 * sys::kMegabyte;

bool is_larger(const fs::path& file, size_t limit) {
  std::error_code absent;
  const size_t size = fs::file_size(file, absent);
  return !absent && size > limit;
}

}  // namespace

std::string passed_cap(const Launch& launch, const fs::path& followed_file) {
  for (const auto& [file, limit, what] :
       {std::tuple{followed_file, kLargestResults, "results and commands"},
        {launch.scratch / "gdb.sum", kLargestResults, "results and commands"},
        {launch.log(), kLargestLog, "log"},
        {launch.output(), kLargestLog, "output"}}) {
    if (is_larger(file, limit))
      return fmt::format("cut short after {} MB of {}", limit / sys::kMegabyte, what);
  }
  return {};
}

void cut_long_files(const Launch& launch, std::string_view log, model::Attempt& attempt) {
  if (log.size() > dejagnu::kLongestLog)
    sys::write_file(launch.log(), dejagnu::cut_around_failures(log, attempt));
  if (is_larger(launch.output(), dejagnu::kLongestLog))
    sys::write_file(launch.output(), dejagnu::read_log(launch.output()));
}

}  // namespace runner
