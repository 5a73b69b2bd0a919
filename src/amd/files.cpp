#include "amd/files.h"

#include <algorithm>

#include <unistd.h>

#include "amd/layout.h"
#include "codec/expectation_text.h"
#include "host/rocm_tree.h"
#include "sys/user_file.h"

namespace amd {

namespace {

std::string_view status_of(const model::Attempt& attempt) {
  if (attempt.failures.empty()) return "PASS";
  if (std::ranges::any_of(attempt.failures, [](auto& failure) { return failure.kind == model::Kind::error; }))
    return "ERROR";
  const auto checks = tally(attempt.checks);
  return checks[model::Outcome::fail] == 0 && checks[model::Outcome::unresolved] > 0 ? "UNRESOLVED" : "FAIL";
}

}  // namespace

fs::path output_directory(const model::Run& run, const fs::path& run_directory) {
  const fs::path& suite = run.settings.suite;
  return access(suite.c_str(), W_OK) == 0 && suite != host::bundled_suite() ? suite : run_directory;
}

void leave_sum_and_log(const model::JudgedRun& judged) {
  const fs::path from = judged.directory / model::path_component(judged.judgement.toolchains.back().name);
  for (const char* name : {"gdb.sum", "gdb.log"})
    sys::copy_to_user_file(from / name, output_directory(judged.run, judged.directory) / name);
}

void leave_attempt_log(const model::Run& run, const fs::path& run_directory, const model::Attempt& attempt,
                       const fs::path& into) {
  if (attempt.standing != model::Standing::counts) return;
  const bool failed = !attempt.failures.empty();
  const bool timed_out = !attempt.complete && attempt.seconds >= run.settings.file_timeout;
  const std::string label = toolchain_label(attempt.job.toolchain);
  const int retry = attempt.number - 1;
  const std::string stem = fmt::format(
      "{}{}", into / label / (failed ? "fail" : "pass") / fs::path(attempt.job.file).replace_extension(),
      retry > 0 ? fmt::format(".retry-{}", retry) : "");
  sys::copy_to_user_file(run_directory / log_of(attempt), stem + ".log");
  sys::save_user_file(
      stem + ".status",
      fmt::format(
          "test: {}\ncompiler: {}\niteration: {}\nretry_number: {}\nstatus: {}\nduration_seconds: {:.3f}\n"
          "wall_clock_timeout: {}\n",
          attempt.job.file, label, attempt.number, retry, timed_out ? "TIMEOUT" : status_of(attempt),
          attempt.seconds, timed_out ? "True" : "False"));
}

void write_ignore_list(const model::Judgement& judgement, const fs::path& path) {
  codec::IgnoreList list = {{"Generic", {}}};
  for (const auto& toolchain : judgement.toolchains) {
    list.emplace_back(toolchain_label(toolchain.name), failed_files(judgement, toolchain.name));
  }
  std::sort(list.begin() + 1, list.end());
  if (list.size() > 2) {
    const sys::Strings candidates = list[1].second;
    for (const auto& file : candidates) {
      if (!std::all_of(list.begin() + 1, list.end(),
                       [&](const auto& group) { return sys::has(group.second, file); }))
        continue;
      for (auto& group : list) std::erase(group.second, file);
      list[0].second.push_back(file);
    }
  }
  sys::save_user_file(path, codec::encode_ignore_list(list));
}

}  // namespace amd
