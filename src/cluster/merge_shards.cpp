#include "cluster/merge_shards.h"

#include "hindsight/last_good.h"
#include "live/earlier_sources.h"
#include "live/execute_run.h"
#include "live/plan_run.h"
#include "model/transcript.h"
#include "sys/sparse_copy.h"

namespace cluster {
namespace {

// Deep enough for ARTIFACT/.dejaroc/runs/ID.
constexpr int kSearchDepth = 4;

// Links are not followed, or `latest` would make its run a repeated shard.
void find_runs(const fs::path& place, int depth, std::vector<fs::path>& found) {
  if (store::is_run_directory(place)) return found.push_back(place);
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(place, error)) {
    if (depth > 0 && entry.is_directory(error) && !entry.is_symlink(error))
      find_runs(entry, depth - 1, found);
  }
}

// A shard whose machine died leaves no directory, or half of one. That makes the run incomplete, and is no
// reason to withhold what the others found.
std::vector<Part> read_parts(const std::vector<fs::path>& places, sys::Strings& gaps) {
  std::vector<Part> parts;
  for (const auto& place : places) {
    std::vector<fs::path> directories;
    find_runs(place, kSearchDepth, directories);
    if (directories.empty())
      gaps.push_back(
          fmt::format("{} {}", place, fs::exists(place) ? "holds no run directory" : "does not exist"));
    std::sort(directories.begin(), directories.end());
    for (const auto& directory : directories) {
      try {
        parts.push_back({directory, store::read_run_directory(directory)});
      } catch (const sys::Error& error) {
        gaps.emplace_back(error.what());
      }
    }
  }
  if (parts.empty()) sys::fail("there is no shard to merge: {}", sys::join(gaps, "; "));
  return parts;
}

// A shard may have been downloaded, so only plain files are taken.
void link_tree(const fs::path& from, const fs::path& to) {
  sys::make_directories(to);
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(from, unreadable)) {
    const fs::path target = to / entry.path().filename();
    const fs::file_status status = entry.symlink_status();
    if (fs::is_directory(status)) link_tree(entry, target);
    if (!fs::is_regular_file(status) || fs::exists(target)) continue;
    std::error_code error;
    fs::create_hard_link(entry, target, error);
    if (error) sys::copy_sparse(entry, target);
  }
}

}  // namespace

void add_last_good(Merged& merged, const live::ExecutionOptions& execution) {
  const auto in_any_shard = [&](const std::string& name) {
    std::string text;
    for (auto part = merged.taken.begin(); text.empty() && part != merged.taken.end(); ++part)
      text = store::logs_in((*part)->directory)(name);
    return text;
  };
  hindsight::add_last_good(merged.run, in_any_shard, live::earlier_sources(merged.run, execution));
}

void bring_attempt_files(const Merged& merged, const fs::path& directory) {
  for (const Part* part : merged.taken) {
    const fs::path root = fs::canonical(part->directory);
    const auto bring = [&](const fs::path& name) {
      if (std::error_code absent; fs::canonical(root / name, absent) == root / name)
        link_tree(root / name, directory / name);
    };
    for (const auto& attempt : part->run.attempts) bring(directory_of(attempt));
    bring(model::kTranscriptsDirectory);
  }
}

model::JudgedRun merge_shards(const MergeRequest& request, const live::ShowVerdict& show) {
  const live::ExecutionOptions& execution = request.execution;
  sys::Strings gaps;
  const auto parts = read_parts(request.places, gaps);
  Merged merged = merge(parts);
  model::Run& run = merged.run;
  run.id = model::new_run_id(run.started);
  run.gaps.insert(run.gaps.end(), gaps.begin(), gaps.end());
  for (const auto& [key, value] : request.labels) run.labels[key] = value;
  if (request.fail_on) run.policy.fail_on = *request.fail_on;
  if (!execution.baseline.empty() || run.baseline_id.empty())
    live::attach_baseline(run, execution.baseline, execution.database);

  const live::HistoryFile history(execution.history);
  if (!history.complaint().empty()) run.remarks.push_back(history.complaint());
  const fs::path directory = live::directory_for(run, execution);
  add_last_good(merged, execution);
  const auto recorder = store::Recorder::create(directory, run);
  bring_attempt_files(merged, directory);
  if (execution.out.empty()) store::mark_latest(directory);
  return live::conclude(std::move(run), directory, {show, execution, history});
}

}  // namespace cluster
