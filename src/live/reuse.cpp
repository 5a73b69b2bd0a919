#include "live/reuse.h"

#include <unistd.h>

#include "archive/find_run.h"
#include "judge/job_judge.h"
#include "model/transcript.h"
#include "store/planning.h"
#include "store/run_names.h"
#include "store/runs.h"
#include "sys/clock.h"
#include "sys/files.h"
#include "sys/sparse_copy.h"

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

void bring_file(const store::Database& database, const archive::FoundRun& from, const fs::path& name,
                const fs::path& to) {
  sys::make_directories(to.parent_path());
  if (fs::exists(to)) return;
  if (!from.directory.empty() && access((from.directory / name).c_str(), R_OK) == 0)
    return sys::copy_sparse(from.directory / name, to);
  const std::string stored = store::stored_logs(database, from.run.id)(name);
  if (!stored.empty()) sys::write_file(to, stored);
}

// The other toolchains' jobs are still reused when only one's compilers are in doubt.
sys::Strings doubts_of(const model::Subject& subject) {
  sys::Strings remarks;
  for (const auto& fact : subject.facts) {
    const std::string remark = fmt::format(
        "Nothing was reused{}: {}.", fact.toolchain.empty() ? "" : " under " + fact.toolchain, fact.doubt);
    if (!fact.doubt.empty() && !sys::has(remarks, remark)) remarks.push_back(remark);
  }
  return remarks;
}

}  // namespace

std::optional<std::string> reuse_key(const model::Subject& subject, const model::Job& job,
                                     const std::optional<std::string>& test) {
  // Even the host-only files of gdb.rocm use more of the HIP compiler than the facts cover.
  if (!test || job.gpu != model::GpuNeed::none || job.key.file.starts_with("gdb.rocm/")) return std::nullopt;
  model::Subject own = under_toolchain(subject, job.key.toolchain);
  for (auto& fact : own.facts) {
    if (fact.name == model::kTestFiles) fact.digest = *test + label_of(job.key);
  }
  return digest_of(own, model::Scope::machine);
}

void take_earlier_results(const store::Database& database, const subject::Survey& survey, model::Run& run,
                          const fs::path& directory, const model::Listener& listener) {
  const model::Subject subject = subject_of(run);
  for (const auto& remark : doubts_of(subject)) listener(model::Remarked{run.remarks.emplace_back(remark)});
  const judge::JobJudge judge(run);
  std::map<std::string, Source> sources;
  for (const auto& job : run.plan) {
    const auto key = reuse_key(subject, job, survey.digest_of_test(job.key.file));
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
    attempt.builds = attempt.builds_saved = attempt.builds_compared = 0;
    if (attempt.reused_from.empty()) attempt.reused_from = *id;
    for (const char* name : {"gdb.sum", "gdb.log"})
      bring_file(database, source.found, directory_of(*earlier->second) / name,
                 directory / directory_of(attempt) / name);
    if (const std::string name = model::transcript_name(attempt.transcript); !attempt.transcript.empty())
      bring_file(database, source.found, name, directory / name);
    const model::JobResult result = judge.judge(job, {&attempt});
    listener(model::AttemptFinished{&attempt, &result});
  }
}

void remember_results(const store::Database& database, const subject::Survey& survey,
                      const model::JudgedRun& judged, AttemptsSeen seen) {
  const model::Subject subject = subject_of(judged.run);
  const bool trustworthy = seen == AttemptsSeen::all && survey.held_since(judged.run.started);
  sys::Strings good;
  sys::Strings bad;
  for (const auto& job : judged.judgement.jobs) {
    const auto key = reuse_key(subject, *job.job, survey.digest_of_test(job.key().file));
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
