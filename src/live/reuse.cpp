#include "live/reuse.h"

#include "archive/find_run.h"
#include "judge/job_judge.h"
#include "store/planning.h"
#include "store/run_names.h"
#include "store/runs.h"
#include "sys/clock.h"
#include "sys/files.h"

namespace live {
namespace {

using model::Status;

// A job that needed a retry, or that ran out of time, depends on more than its inputs.
bool is_settled(const model::JobResult& job) {
  return sys::has(std::array{Status::passed, Status::skipped, Status::expected, Status::fixed}, job.status) &&
         job.deciding != nullptr && job.deciding->complete && judge::counting(job.attempts).size() == 1;
}

// An earlier run, with its attempts by job.
struct Source {
  archive::FoundRun found;
  std::map<model::JobKey, const model::Attempt*> attempts;
};

void load(Source& source, const store::Database& database, const std::string& id) {
  auto run = store::load_run(database, id);
  if (!run) return;
  source.found = {std::move(*run), store::locate_run(database, id, store::Latest::started).directory};
  for (const auto& attempt : source.found.run.attempts) {
    if (attempt.standing == model::Standing::counts) source.attempts[attempt.job] = &attempt;
  }
}

void bring_files(const store::Database& database, const archive::FoundRun& from,
                 const model::Attempt& earlier, const fs::path& into) {
  sys::make_directories(into);
  for (const char* name : {"gdb.sum", "gdb.log"}) {
    const fs::path relative = directory_of(earlier) / name;
    std::error_code error;
    if (!from.directory.empty() && fs::copy_file(from.directory / relative, into / name, error)) continue;
    const std::string stored = store::stored_logs(database, from.run.id)(relative);
    if (!stored.empty()) sys::write_file(into / name, stored);
  }
}

}  // namespace

Reuse::Reuse(const model::Run& run, const fs::path& scratch)
    : inputs_(std::async(std::launch::async, [settings = run.settings, plan = run.plan, scratch] {
        return runner::InputKeys(settings, plan, scratch);
      })) {}

void Reuse::take_earlier_results(const store::Database& database, model::Run& run, const fs::path& directory,
                                 const model::Listener& listener) {
  const runner::InputKeys& inputs = inputs_.get();
  if (!inputs.doubt().empty()) {
    run.remarks.push_back(fmt::format("Nothing was reused: {}.", inputs.doubt()));
    listener(model::Remarked{run.remarks.back()});
  }
  const judge::JobJudge judge(run);
  std::map<std::string, Source> sources;
  for (const auto& job : run.plan) {
    const auto key = inputs.key_of(job.key);
    const auto id = key ? store::find_reusable(database, *key) : std::nullopt;
    if (!id) continue;
    if (!sources.contains(*id)) load(sources[*id], database, *id);
    const Source& source = sources[*id];
    const auto earlier = source.attempts.find(job.key);
    if (earlier == source.attempts.end() || !is_settled(judge.judge(job, {earlier->second}))) continue;

    model::Attempt& attempt = run.attempts.emplace_back(*earlier->second);
    attempt.number = 1;
    attempt.started = sys::wall_time();
    attempt.evidence.clear();
    if (attempt.reused_from.empty()) attempt.reused_from = *id;
    bring_files(database, source.found, *earlier->second, directory / directory_of(attempt));
    const model::JobResult result = judge.judge(job, {&attempt});
    listener(model::AttemptFinished{&attempt, &result});
  }
}

void Reuse::remember(const store::Database& database, const model::JudgedRun& judged, AttemptsSeen seen) {
  const runner::InputKeys& inputs = inputs_.get();
  const bool trustworthy = seen == AttemptsSeen::all && inputs.held_since(judged.run.started);
  sys::Strings good;
  sys::Strings bad;
  for (const auto& job : judged.judgement.jobs) {
    const auto key = inputs.key_of(job.key());
    if (!key || job.deciding == nullptr) continue;
    if (!is_settled(job)) {
      bad.push_back(*key);
    } else if (trustworthy) {
      good.push_back(*key);
    }
  }
  store::update_reusable(database, judged.run.id, good, bad);
}

}  // namespace live
