#include "store/experiments.h"
#include "store/sql.h"
#include "store/trials.h"

namespace store {
namespace {

using trends::Factor;
using trends::Rate;

constexpr size_t kNumberBytes = 4;
constexpr size_t kFailingBytes = 3 * kNumberBytes;

// One row of the `trials` table.
struct Trials {
  const WindowRun* run = nullptr;
  int64_t configuration = 0;
  std::string host;
  std::string build;
  std::string sound;
  std::string failing;
};

// Each vector is indexed by the id of a file.
using Rates = std::vector<Rate>;

// All that is counted for one toolchain and board.
struct Counts {
  std::map<std::string, Rates> by_gpu;
  std::map<std::string, Rates> by_host;
  Rates all;
  std::vector<trends::FlakyJob> jobs;
};

class Flakes {
 public:
  Flakes(const Database& database, const Window& window) {
    const Snapshot snapshot(database);
    runs_ = runs_in(database, window);
    configurations_ = configurations_in(database, window);
    for (Query row(database, "SELECT id, name FROM files ORDER BY id"); row.next();) {
      files_.resize(row.integer(0) + 1);
      files_.back() = row.bytes(1);
    }
    // Runs that had the same build are counted together, since one may show that another's failure was luck.
    std::map<std::pair<int64_t, std::string>, std::vector<Trials>> by_build;
    Query row(database, "SELECT configuration, host, build, sound, failing FROM trials WHERE run = ?");
    for (const auto& run : runs_) {
      for (row.with(run.sequence); row.next();) {
        if (!configurations_.contains(row.integer(0))) continue;
        Trials trials{&run, row.integer(0), row.bytes(1), row.bytes(2), row.bytes(3), row.bytes(4)};
        if (trials.build.empty()) {
          count(trials, {});
        } else {
          by_build[{trials.configuration, trials.build}].push_back(std::move(trials));
        }
      }
    }
    for (const auto& [build, all] : by_build) {
      const auto went_well = all.size() > 1 ? sound_files(all) : std::vector<bool>();
      for (const auto& trials : all) count(trials, went_well);
    }
    const bool is_cut = window.last_runs > 0 && std::ssize(runs_) == window.last_runs;
    for (const auto& stressed : stressed_jobs(database, window, is_cut ? runs_.back().started : 0))
      count(stressed);
  }

  std::vector<trends::FlakyJob> ranked() const {
    std::vector<trends::FlakyJob> found;
    for (const auto& [key, counts] : counts_) {
      for (size_t file = 0; file < files_.size(); ++file) {
        if (counts.all[file].failures == 0) continue;
        trends::FlakyJob& job = found.emplace_back(counts.jobs[file]);
        job.job = {files_[file], key.first, key.second};
        job.rate = counts.all[file];
        const auto by_toolchain = toolchain_association(key.second, file);
        for (const auto& association :
             {by_toolchain && by_toolchain->value == key.first ? by_toolchain : std::nullopt,
              association_in(Factor::gpu, counts.by_gpu, file),
              association_in(Factor::host, counts.by_host, file)}) {
          if (association) job.associations.push_back(*association);
        }
        trends::drop_explained(job.associations);
      }
    }
    trends::rank(found);
    return found;
  }

  Rate rate_of(const model::JobKey& job) const {
    const auto counts = counts_.find({job.toolchain, job.board});
    const auto file = std::find(files_.begin(), files_.end(), job.file);
    return counts == counts_.end() || file == files_.end() ? Rate()
                                                           : counts->second.all[file - files_.begin()];
  }

 private:
  size_t file_at(const std::string& bytes, size_t offset) const {
    const size_t file = number_at(&bytes[offset]);
    if (file >= files_.size()) sys::fail("the database is damaged: file {} is missing", file);
    return file;
  }

  std::vector<bool> sound_files(const std::vector<Trials>& all) const {
    std::vector<bool> sound(files_.size());
    for (const auto& trials : all) {
      for (size_t at = 0; at + kNumberBytes <= trials.sound.size(); at += kNumberBytes)
        sound[file_at(trials.sound, at)] = true;
    }
    return sound;
  }

  void count(const Trials& trials, const std::vector<bool>& went_well) {
    const model::Configuration& configuration = configurations_.at(trials.configuration);
    Counts& counts = counts_[{configuration.toolchain, configuration.board}];
    const std::array rates = {&counts.all, &counts.by_gpu[configuration.gpu], &counts.by_host[trials.host]};
    for (Rates* each : rates) each->resize(files_.size());
    counts.jobs.resize(files_.size());
    for (size_t at = 0; at + kNumberBytes <= trials.sound.size(); at += kNumberBytes) {
      const size_t file = file_at(trials.sound, at);
      for (Rates* each : rates) ++(*each)[file].tries;
    }
    for (size_t at = 0; at + kFailingBytes <= trials.failing.size(); at += kFailingBytes) {
      const size_t file = file_at(trials.failing, at);
      const auto status = static_cast<model::Status>(number_at(&trials.failing[at + kNumberBytes]));
      trends::FlakyJob& job = counts.jobs[file];
      if (status != model::Status::flaky && (went_well.empty() || !went_well[file])) {
        ++job.failed_runs;
        continue;
      }
      for (Rates* each : rates) (*each)[file] = {(*each)[file].failures + 1, (*each)[file].tries + 1};
      job.wasted_seconds += number_at(&trials.failing[at + 2 * kNumberBytes]) / 1000.0;
      if (job.last_run.empty() || trials.run->started > job.last_time) {
        job.last_run = trials.run->id;
        job.last_time = trials.run->started;
      }
    }
  }

  // Stress provokes failures, so it says nothing about hosts and GPUs.
  void count(const trends::FlakyJob& stressed) {
    const size_t file = std::ranges::find(files_, stressed.job.file) - files_.begin();
    Counts& counts = counts_[{stressed.job.toolchain, stressed.job.board}];
    counts.all.resize(files_.size());
    counts.jobs.resize(files_.size());
    if (file == files_.size()) return;
    counts.all[file] = {counts.all[file].failures + stressed.rate.failures,
                        counts.all[file].tries + stressed.rate.tries};
    if (trends::FlakyJob& job = counts.jobs[file]; stressed.last_time > job.last_time)
      std::tie(job.last_run, job.last_time) = std::tie(stressed.last_run, stressed.last_time);
  }

  static std::optional<trends::Association> association_in(Factor factor,
                                                           const std::map<std::string, Rates>& values,
                                                           size_t file) {
    std::vector<trends::Share> shares;
    for (const auto& [value, rates] : values) {
      if (rates[file].tries > 0) shares.push_back({value, rates[file]});
    }
    return trends::find_association(factor, shares);
  }

  std::optional<trends::Association> toolchain_association(const std::string& board, size_t file) const {
    std::vector<trends::Share> shares;
    for (const auto& [key, counts] : counts_) {
      if (key.second == board && counts.all[file].tries > 0) shares.push_back({key.first, counts.all[file]});
    }
    return trends::find_association(Factor::toolchain, shares);
  }

  std::vector<WindowRun> runs_;
  std::map<int64_t, model::Configuration> configurations_;
  sys::Strings files_;
  std::map<std::pair<std::string, std::string>, Counts> counts_;
};

}  // namespace

std::vector<trends::FlakyJob> flaky_jobs(const Database& database, const Window& window) {
  // The other toolchains are counted too, to see whether a flake goes with this one.
  Window wide = window;
  wide.toolchain.clear();
  auto jobs = Flakes(database, wide).ranked();
  if (!window.toolchain.empty())
    std::erase_if(jobs, [&](const auto& job) { return job.job.toolchain != window.toolchain; });
  return jobs;
}

trends::Rate flake_rate(const Database& database, const model::JobKey& job) {
  return Flakes(database, {.toolchain = job.toolchain, .board = job.board}).rate_of(job);
}

}  // namespace store
