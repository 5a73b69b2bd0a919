#include "cluster/slurm.h"

#include <unistd.h>

#include <array>
#include <set>

namespace cluster {
namespace {

constexpr double kPatience = 120;
constexpr std::string_view kTaskMark = "task|";

bool is_number(std::string_view text) {
  return !text.empty() && text.size() < 10 && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// The user's filters would hide the run's tasks from squeue and scancel. A task takes its flags from the
// shard's record, and only the submitter speaks to the CI system and the server.
sys::Variables slurm_variables() {
  sys::Variables variables = sys::own_variables();
  std::erase_if(variables, [](const auto& variable) {
    const std::string& name = variable.first;
    return name.starts_with("SQUEUE_") || name.starts_with("SCANCEL_") || name.starts_with("DEJAROC_") ||
           name == "SBATCH_WAIT" || name == "SBATCH_ERROR" || name == "GITHUB_ACTIONS";
  });
  return variables;
}

std::string all_said(const sys::Output& output) {
  return output.timed_out || sys::trim(output.text).empty() ? output.complaint()
                                                            : sys::shorten(sys::trim(output.text), 2000);
}

}  // namespace

SlurmJobs::SlurmJobs(const std::string& run_id, std::string cluster)
    : name_("dejaroc-" + run_id), cluster_(std::move(cluster)) {}

std::string SlurmJobs::submit(const fs::path& script, const std::vector<int>& indexes,
                              const Resources& resources, const fs::path& logs) {
  if (sys::contains(logs.native(), "\\"))
    sys::fail("Slurm cannot log to {}; give an --out with no backslash", logs);
  sys::Strings argv = {"sbatch", "--nodes=1", "--ntasks=1", "--requeue", "--export=ALL"};
  if (!resources.partition.empty()) argv.push_back("--partition=" + resources.partition);
  if (!resources.account.empty()) argv.push_back("--account=" + resources.account);
  if (!resources.time.empty()) argv.push_back("--time=" + resources.time);
  // Unlike --gpus, this works with every select plugin.
  if (!resources.gpus.empty()) argv.push_back("--gres=gpu:" + resources.gpus);
  if (resources.cpus > 0) argv.push_back(fmt::format("--cpus-per-task={}", resources.cpus));
  argv.insert(argv.end(), resources.options.begin(), resources.options.end());
  // The last of a repeated option wins, and these must.
  argv.insert(argv.end(),
              {"--parsable", "--job-name=" + name_, fmt::format("--array={}", fmt::join(indexes, ",")),
               "--open-mode=append", "--output=" + sys::replace_all(logs, "%", "%%") + "/%a.log", script});

  // A stop must wait for the job's number, or the job could not be cancelled.
  const sys::Output output =
      sys::capture({.argv = argv, .variables = slurm_variables()}, kPatience, [] { return false; });
  for (const auto line : sys::lines(output.text)) {
    const auto fields = sys::split(line, ';');
    if (!output.ok() || !is_number(fields[0])) continue;
    if (fields.size() > 1) cluster_ = fields[1];
    return submitted_.emplace_back(fields[0]);
  }
  const std::string cure = cure_for(output.text);
  sys::fail("Slurm did not take the job{}{}\n{}", cure.empty() ? "" : "; ", cure, all_said(output));
}

std::string SlurmJobs::ask(sys::Strings argv) const {
  if (!cluster_.empty()) argv.insert(argv.begin() + 1, "--clusters=" + cluster_);
  const sys::Output output = sys::capture({.argv = argv, .variables = slurm_variables()}, kPatience);
  if (!output.ok()) sys::fail("{} {}", argv[0], output.complaint());
  return output.text;
}

std::vector<Task> SlurmJobs::tasks() const {
  // --all includes hidden partitions.
  return parse_tasks(
      ask({"squeue", "--noheader", "--all", "--array", "--name=" + name_, fmt::format("--user={}", getuid()),
           fmt::format("--format={}%F|%K|%T|%N|%P|%r", kTaskMark)}));
}

void SlurmJobs::cancel_all() const {
  std::set<std::string> arrays(submitted_.begin(), submitted_.end());
  try {
    for (const auto& task : tasks()) arrays.insert(task.id.substr(0, task.id.find('_')));
  } catch (const sys::Error&) {
    if (arrays.empty()) throw;
  }
  cancel({arrays.begin(), arrays.end()});
}

void SlurmJobs::cancel(const sys::Strings& ids) const {
  if (ids.empty()) return;
  sys::Strings argv = {"scancel", "--quiet"};
  argv.insert(argv.end(), ids.begin(), ids.end());
  ask(argv);
}

void require_slurm() {
  for (const char* name : {"sbatch", "squeue", "scancel"}) {
    if (!sys::find_program(name, sys::own_variables()))
      sys::fail("there is no {} on PATH; run this on a login node of a Slurm cluster", name);
  }
}

std::vector<Task> parse_tasks(std::string_view text) {
  std::vector<Task> tasks;
  for (const auto line : sys::lines(text)) {
    const auto fields = sys::split(line, '|');
    if (!line.starts_with(kTaskMark) || fields.size() < 7 || !is_number(fields[1]) || !is_number(fields[2]))
      continue;
    tasks.push_back({.index = std::stoi(std::string(fields[2])),
                     .id = fmt::format("{}_{}", fields[1], fields[2]),
                     .state = std::string(fields[3]),
                     .node = std::string(fields[4]),
                     .partition = std::string(fields[5]),
                     .reason = std::string(fields[6])});
  }
  return tasks;
}

// These reasons are about the request itself. Those about a user's or a group's other jobs pass with time.
bool can_never_start(const Task& task) {
  static const sys::Strings lasting = {"PartitionTimeLimit",
                                       "PartitionNodeLimit",
                                       "PartitionConfig",
                                       "BadConstraints",
                                       "MaxMemPerLimit",
                                       "InvalidAccount",
                                       "InvalidQOS",
                                       "AccountNotAllowed",
                                       "QOSNotAllowed",
                                       "DependencyNeverSatisfied",
                                       "*Max*PerJob*",
                                       "*Max*PerNode*",
                                       "QOSMin*"};
  // With several partitions, the reason may hold for only one of them.
  return task.state == "PENDING" && !sys::contains(task.partition, ",") &&
         sys::any_glob_matches(lasting, task.reason);
}

std::string cure_for(std::string_view refusal) {
  // The first that fits: "Invalid account or account/partition combination" is about the account.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 11> kCures = {{
      {"accounting/qos", "ask for less: fewer shards, or a smaller --slurm-time, --slurm-gpus or -j"},
      {"account", "give --slurm-account NAME"},
      {"time limit", "give another --slurm-time"},
      {"--time", "give --slurm-time as MINUTES or HOURS:MINUTES:SECONDS"},
      {"gres", "give another --slurm-gpus, as COUNT or TYPE:COUNT"},
      {"qos", "give --slurm-option=--qos=NAME, or ask for less"},
      {"array", "give --slurm fewer shards"},
      {"cpu count", "give a smaller -j"},
      {"processors", "give a smaller -j"},
      {"node configuration", "no node fits; change --slurm-gpus, -j or --slurm-partition"},
      {"partition", "give --slurm-partition NAME; `sinfo -s` lists them"},
  }};
  const std::string text = sys::lower(refusal);
  for (const auto& [words, cure] : kCures) {
    if (sys::contains(text, words)) return std::string(cure);
  }
  return {};
}

}  // namespace cluster
