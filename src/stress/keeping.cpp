#include "stress/keeping.h"

#include <set>

#include "live/execute_run.h"
#include "live/publish.h"
#include "model/transcript.h"
#include "store/experiments.h"
#include "store/run_directory.h"
#include "store/seal.h"
#include "sys/clock.h"

namespace stress {
namespace {

constexpr size_t kMostKeptOfAJob = 3;

// The tries that had a failure which other tries did not.
trends::Rate race_rate(const std::vector<Try>& tries) {
  const size_t fewest = std::ranges::min(tries, {}, [](const Try& one) {
                          return one.attempt->failures.size();
                        }).attempt->failures.size();
  const auto failures =
      std::ranges::count_if(tries, [&](const Try& one) { return one.attempt->failures.size() > fewest; });
  return {static_cast<int>(failures), static_cast<int>(tries.size())};
}

// The bad ones first, as in a job that a retry cleared.
std::map<model::JobKey, std::vector<Try>> tries_to_keep(const Result& result, Mode mode) {
  std::map<model::JobKey, std::vector<Try>> kept;
  const auto add = [&](const Try& one, size_t most) {
    if (one.attempt == nullptr) return;
    auto& list = kept[one.attempt->job];
    if (list.size() < most && std::ranges::count(list, one.attempt, &Try::attempt) == 0) list.push_back(one);
  };
  for (const auto& finding : result.findings) {
    if (finding.mode == mode) add(finding.bad, kMostKeptOfAJob);
  }
  for (const auto& finding : result.findings) {
    if (finding.mode == mode) add(finding.good, kMostKeptOfAJob + 1);
  }
  return kept;
}

void copy_files(const Try& from, const fs::path& work, const model::Attempt& to, const fs::path& directory) {
  const fs::path source = directory_of(from.mode, work);
  const auto copy = [&](const fs::path& name, const fs::path& new_name) {
    sys::make_directories((directory / new_name).parent_path());
    // A test may leave what cannot be copied, such as a socket.
    std::error_code odd;
    fs::copy(source / name, directory / new_name,
             fs::copy_options::recursive | fs::copy_options::copy_symlinks, odd);
  };
  copy(directory_of(*from.attempt), directory_of(to));
  if (!to.transcript.empty())
    copy(model::transcript_name(to.transcript), model::transcript_name(to.transcript));
}

}  // namespace

void keep_findings(Result& result, const TriesByJob& tries, const fs::path& work,
                   const live::ExecutionOptions& execution) {
  std::set<model::JobKey> stored;
  for (const auto& [mode, whole] : result.runs) {
    const auto kept = tries_to_keep(result, mode);
    if (kept.empty()) continue;
    model::Run run = whole;
    run.id = model::new_run_id(sys::wall_time());
    run.origin = model::Origin::repro;
    run.labels["stress"] = name_of(mode);
    run.attempts.clear();
    std::erase_if(run.plan, [&](const model::Job& job) { return !kept.contains(job.key); });
    const fs::path directory = live::directory_for(run, execution);
    auto recorder = store::Recorder::create(directory, run);
    for (const auto& [job, list] : kept) {
      for (int number = 1; const Try& one : list) {
        model::Attempt& attempt = run.attempts.emplace_back(*one.attempt);
        attempt.number = number++;
        copy_files(one, work, attempt, directory);
        recorder.record(attempt);
        for (auto& finding : result.findings) {
          if (finding.mode == mode && finding.bad.attempt == one.attempt)
            finding.log = directory / log_of(attempt);
        }
      }
    }
    const auto also_store = [&](const store::Database& database, const model::JudgedRun& judged) {
      store::seal_run(database, judged.run, directory);
      for (const auto& [job, list] : kept) {
        const trends::Rate rate = race_rate(tries.at(job));
        if (rate.failures > 0 && stored.insert(job).second)
          store::save_stressed(database, judged.run.id, job, rate);
      }
    };
    live::conclude(std::move(run), directory,
                   {[](auto&) { return 0; }, execution, live::HistoryFile({}), true, also_store});
  }
}

}  // namespace stress
