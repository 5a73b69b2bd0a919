#include "server/accept_run.h"

#include <memory>

#include "codec/run_document.h"
#include "hindsight/last_good.h"
#include "hindsight/since_green.h"
#include "judge/matcher.h"
#include "judge/verdict.h"
#include "pages/run_summary.h"
#include "store/experiments.h"
#include "store/run_names.h"
#include "store/runs.h"
#include "sys/clock.h"

namespace server {
namespace {

codec::RunDocument read_upload(const std::string& id, std::string_view bytes) {
  try {
    codec::RunDocument document = codec::decode_document(bytes, "the upload");
    const model::Run& run = document.run;
    if (run.id != id) sys::fail("the upload holds run {}, and not run {}", sys::shorten(run.id, 200), id);
    if (store::is_reserved_name(id) || sys::contains(id, "="))
      sys::fail("\"{}\" cannot be the id of a run", id);
    if (run.shard)
      sys::fail("it is only {} of a run; merge the shards, and upload that", label_of(*run.shard));
    // It would stay the newest run of its configurations, and hide those that follow.
    if (run.started > sys::wall_time() + sys::kDay)
      sys::fail("the run starts in the future, at {}; check its machine's clock", sys::utc_text(run.started));
    for (const auto& list : run.expectations) judge::validate(list, "the upload's list " + list.name);
    return document;
  } catch (const sys::Error& error) {
    throw BadDocument(error.what());
  }
}

// What is fixed before the first attempt. The machines, and what follows from them, may change on a resume.
bool began_alike(const model::Run& one, const model::Run& other) {
  const auto start_of = [](const model::Run& run) {
    return std::tie(run.origin, run.started, run.labels, run.settings, run.policy.strict, run.policy.fail_on,
                    run.expectations, run.baseline_id, run.baseline);
  };
  const auto jobs_of = [](const model::Run& run) {
    std::map<model::JobKey, std::string> jobs;
    for (const auto& job : run.plan) jobs[job.key] = job.left_out;
    return jobs;
  };
  return start_of(one) == start_of(other) && jobs_of(one) == jobs_of(other);
}

// In any order: a run on a cluster is put together anew from its shards when it is resumed. What earlier runs
// say of an attempt depends on the database that was asked.
bool has_all_attempts(const model::Run& whole, const model::Run& part) {
  std::map<std::pair<model::JobKey, int>, const model::Attempt*> attempts;
  for (const auto& attempt : whole.attempts) attempts[{attempt.job, attempt.number}] = &attempt;
  return part.attempts == whole.attempts ||
         std::ranges::all_of(part.attempts, [&](const model::Attempt& attempt) {
           const model::Attempt* same = attempts[{attempt.job, attempt.number}];
           return same != nullptr && (*same == attempt || hindsight::without_last_good(*same) ==
                                                              hindsight::without_last_good(attempt));
         });
}

// How far a copy of a run has got.
auto progress_of(const model::Run& run) {
  return std::tuple(run.attempts.size(), run.sick_gpus.size() + run.remarks.size(), !run.stopped.empty());
}

}  // namespace

Accepted accept_run(const store::Database& database, const std::string& id, std::string_view bytes) {
  codec::RunDocument document = read_upload(id, bytes);
  const model::Run& run = document.run;
  const std::optional<model::Run> stored = store::load_run(database, id);
  if (stored) {
    const bool is_further = progress_of(run) > progress_of(*stored);
    if (!began_alike(*stored, run) ||
        !(is_further ? has_all_attempts(run, *stored) : has_all_attempts(*stored, run)))
      sys::fail<Conflict>("another run is already stored as {}, and it is kept", id);
    if (!is_further) {
      const bool is_newly_blamed = !run.blame.empty() && run.blame != stored->blame;
      if (is_newly_blamed) store::save_blame(database, run);
      return {is_newly_blamed ? UploadOutcome::extended : UploadOutcome::unchanged,
              judge::judge(*stored).verdict};
    }
  }
  const hindsight::Sources earlier{
      .database = [&] { return std::shared_ptr<const store::Database>(&database, [](auto*) {}); }};
  hindsight::add_last_good(
      document.run, [&](const std::string& name) { return document.logs[name]; }, earlier);
  model::JudgedRun judged = judge::judged(std::move(document.run));
  hindsight::add_since_green(judged, earlier);
  const store::LogSource earlier_logs = store::stored_logs(database, id);
  store::save_run(
      database, judged,
      [&](const std::string& name) {
        std::string kept = stored ? earlier_logs(name) : "";
        return kept.empty() ? std::move(document.logs[name]) : std::move(kept);
      },
      pages::summary_to_keep(judged));
  return {stored ? UploadOutcome::extended : UploadOutcome::stored, judged.judgement.verdict};
}

}  // namespace server
