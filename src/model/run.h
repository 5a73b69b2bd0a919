#pragma once

#include <deque>

#include "model/blame.h"
#include "model/expectation.h"
#include "model/fact.h"
#include "model/settings.h"

namespace model {

// `one` and `all` take the lease where the suite takes its GPU lock; `throughout` is a GPU board.
enum class GpuNeed { none, one, all, throughout };
constexpr auto names_of(GpuNeed /*tag*/) { return std::array{"none", "one", "all", "throughout"}; }

// How a GPU job says when it uses its devices: by a lock that the runner takes over, in some other way, or
// not at all. Only in the first case does it hold them for less than the whole attempt.
enum class GpuLocking { known, unknown, none };

constexpr auto names_of(GpuLocking /*tag*/) { return std::array{"known", "unknown", "none"}; }

struct Job {
  JobKey key;
  GpuNeed gpu = GpuNeed::none;
  // Why it is skipped without being run, if it is.
  std::string left_out;
  // In a merged run, why its shard left it unrun, if it did.
  std::string why_unrun;
  // From its JobHistory, if that was asked.
  std::optional<bool> has_flaked;
  std::string known_skips;
  GpuLocking locking = GpuLocking::known;

  bool operator==(const Job&) const = default;
};

enum class Vendor { amd, nvidia };
constexpr auto names_of(Vendor /*tag*/) { return std::array{"amd", "nvidia"}; }

struct Gpu {
  // What the user calls it: its index among the host's devices, or the name given to --gpus.
  std::string id;
  Vendor vendor = Vendor::amd;
  std::string uuid;
  std::string model;
  // "gfx90a", "sm_90".
  std::string target;
  std::string driver;
  // Only in a merged run, whose devices lie on several machines.
  std::string host;
  // "renderD128", as the host's kernel names it. It tells apart the partitions of a GPU, which may share a
  // UUID.
  std::string render_node;

  bool operator==(const Gpu&) const = default;
};

// A device that was taken out of use.
struct SickGpu {
  std::string host;
  std::string device;
  double time = 0;
  // What the probe said.
  std::string cause;
  // The job that ran on it just before the probe failed, and the one before that.
  std::optional<JobKey> last_job;
  std::optional<JobKey> previous_job;

  bool operator==(const SickGpu&) const = default;
};

// A toolchain whose trivial program, at the end of the run, did not build or did not run under the debugger.
struct BrokenTools {
  std::string toolchain;
  std::string cause;
  // The attempts, by job and number, that skipped something or asked a probe. They count for nothing.
  std::vector<std::pair<JobKey, int>> spoiled;

  bool operator==(const BrokenTools&) const = default;
};

struct Environment {
  std::string host;
  std::string system;
  int workers = 0;
  std::string debugger_version;
  std::string debugger_hash;
  std::string dejaroc_version;
  std::vector<Gpu> gpus;
  // Only those on an allow-list.
  std::map<std::string, std::string> variables;

  bool operator==(const Environment&) const = default;
};

enum class FailOn { any, fresh };
constexpr auto names_of(FailOn /*tag*/) { return std::array{"any", "new"}; }

struct Policy {
  bool strict = false;
  FailOn fail_on = FailOn::any;
  bool gpu_required = false;
  bool retry_expected = false;
  // Goes on retrying a CPU job that has failed twice in the same way.
  bool retry_identical = false;
  // Jobs that were all skipped, as entries say that they may be, are enough for a pass.
  bool declared_skips_pass = false;
  bool operator==(const Policy&) const = default;
};

// What makes a run one part of a larger one, and lets a merge tell whether the parts belong together.
struct Shard {
  // From 1.
  int index = 1;
  // The jobs of every shard.
  std::vector<std::vector<Job>> split;
  // GPU jobs become required once a machine that works on this shard turns out to have a GPU.
  bool gpu_required_if_found = false;

  bool operator==(const Shard&) const = default;
};

// "shard 2/8".
std::string label_of(const Shard& shard);

// How a run differs from the last green run of some of its configurations.
struct SinceGreen {
  std::string run;
  double started = 0;
  sys::Strings toolchains;
  std::vector<Difference> differences;
  // It passed none of the jobs that make this run red, so they may have been as bad there.
  bool passed_none = false;

  bool operator==(const SinceGreen&) const = default;
};

enum class Origin { run, import, repro };
constexpr auto names_of(Origin /*tag*/) { return std::array{"run", "import", "repro"}; }

// All jobs of one invocation. A live run, merged shards, an upload and an imported .sum are all this value.
struct Run {
  // Known before the first attempt.
  std::string id;
  Origin origin = Origin::run;
  double started = 0;
  Labels labels;
  Environment environment;
  Settings settings;
  Policy policy;
  std::vector<ExpectationList> expectations;
  // The files and globs of those entries for which the suite had no file.
  sys::Strings missing_files;
  // In the order in which jobs start.
  std::vector<Job> plan;
  // Globs for all that it was asked to run. Empty if that is just its plan.
  sys::Strings scope;
  std::string baseline_id;
  // The deciding attempt of each job of the baseline.
  std::vector<Attempt> baseline;

  // A deque, so that judged results can point at attempts while more arrive.
  std::deque<Attempt> attempts;
  // What the survey found. subject_of() adds the facts that the other fields hold.
  Facts survey;
  // Looked up only for a run that is not green.
  std::vector<SinceGreen> since_green;
  // Added later, by `dejaroc blame`.
  std::vector<Blame> blame;
  std::vector<SickGpu> sick_gpus;
  bool tool_check_due = false;
  std::vector<BrokenTools> broken_tools;
  bool probe_passed = false;
  // Why jobs were left unrun: "interrupted", "past the deadline".
  std::string stopped;
  // Things that the reader should know, which change no verdict.
  sys::Strings remarks;
  std::optional<Shard> shard;
  // What keeps a run from passing whatever its jobs did: a foreign shard, a .sum that is cut off.
  sys::Strings gaps;

  bool operator==(const Run&) const = default;
};

// What makes runs comparable.
struct Configuration {
  std::string toolchain;
  std::string board;
  std::string flags;
  std::string check_type;
  std::string gpu;
  std::string branch;

  auto operator<=>(const Configuration&) const = default;
};

Configuration configuration_of(const Run& run, const JobKey& job);
// The targets of the devices, as "gfx90a" or "gfx1100+gfx90a"; empty with none.
std::string gpu_kind(const std::vector<Gpu>& gpus);
// The devices that the attempt could see.
std::vector<Gpu> gpus_of(const Run& run, const Attempt& attempt);
// Empty if the run has no such label.
std::string label_of(const Run& run, const std::string& key);
const Toolchain* find_toolchain(const Settings& settings, std::string_view name);
// What `dejaroc blame` found about the jobs with this signature, a sentence each.
sys::Strings blame_for(const Run& run, const std::string& signature);
// Records it, and spoils the attempts that it names.
void add_broken_tools(Run& run, BrokenTools broken);
// From the start of the run to the end of its last attempt.
double seconds_of(const Run& run);
// Sorts by time, and is unique across machines: 20261225-111424-1f3a9c07.
std::string new_run_id(double time);

// What earlier runs say about a job, for planning the next.
struct JobHistory {
  double seconds = 0;
  bool failed = false;
  bool has_flaked = false;
  // judge::skips_of its last result.
  std::string skips;

  bool operator==(const JobHistory&) const = default;
};
using History = std::map<JobKey, JobHistory>;

}  // namespace model
