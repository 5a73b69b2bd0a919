#include <mutex>

#include "dejagnu/cross_check.h"
#include "dejagnu/long_logs.h"
#include "dejagnu/runtest.h"
#include "dejagnu/suite.h"
#include "runner/driver.h"
#include "sys/mapped_file.h"

namespace runner {
namespace {

bool has_record(const std::vector<dejagnu::Record>& records, dejagnu::Record::Type type) {
  return std::ranges::find(records, type, &dejagnu::Record::type) != records.end();
}

class DejagnuDriver : public Driver {
 public:
  DejagnuDriver(const model::Settings& settings, const sys::Variables& variables, const fs::path& shared)
      : suite_(settings.suite), runtest_(settings, variables, shared) {}

  std::string_view program_name() const override { return "runtest"; }
  bool asks_for_gpu() const override { return true; }
  bool probes() const override { return true; }
  std::string text_hash(const model::JobKey& job) const override {
    return dejagnu::text_hash(suite_, job.file);
  }

  sys::Command prepare(const Launch& launch) override {
    for (const auto& [name, answer] : known_answers(launch)) {
      const fs::path path = launch.scratch / "cache" / name;
      sys::make_directories(path.parent_path());
      sys::write_file(path, answer.text);
      if (answer.executable) fs::permissions(path, fs::perms::owner_all);
    }
    sys::Command command = runtest_.prepare(launch.job, launch.scratch, launch.options);
    if (!launch.tool_check.empty())
      command.argv.push_back(dejagnu::Runtest::kCheckTools + sys::join(launch.tool_check, ","));
    return command;
  }

  fs::path followed_file(const Launch& launch) const override {
    return launch.scratch / dejagnu::kRecordsFile;
  }

  std::optional<dejagnu::Record> parse(std::string_view line) const override {
    return dejagnu::parse_record(line);
  }

  void conclude(const Launch& launch, const sys::Exit& /*exit*/,
                std::vector<dejagnu::Record>& records) override {
    // If runtest died before it opened its log, what it printed is all there is.
    if (!fs::exists(launch.log())) sys::write_file(launch.log(), dejagnu::read_log(launch.output()));
    const bool began = has_record(records, dejagnu::Record::Type::begin);
    if (!began && sys::contains(sys::read_if_there(launch.output()), "couldn't load description file for")) {
      sys::fail<SetUpError>(
          "DejaGnu knows no board \"{}\"; a board is the name of a file in the suite's boards/ or "
          "DejaGnu's baseboards/",
          launch.job.board);
    }
    if (!has_record(records, dejagnu::Record::Type::end)) return;
    const std::string difference =
        dejagnu::disagreement(records, sys::MappedFile(launch.scratch / "gdb.sum").text(),
                              sys::read_tail(launch.log(), sys::kMegabyte));
    if (!difference.empty()) records.push_back({.text = "ERROR: " + difference});
  }

  std::vector<dejagnu::Mask> masks(const Launch& launch) const override {
    return runtest_.masks(launch.scratch);
  }

  void learn_from(const Launch& launch) override {
    const fs::path cache = launch.scratch / "cache";
    std::error_code absent;
    const std::lock_guard lock(mutex_);
    ProbeCache& known = caches_[key_of(launch)];
    for (const auto& entry : fs::recursive_directory_iterator(cache, absent)) {
      const std::string name = entry.path().native().substr(cache.native().size() + 1);
      if (known.contains(name) || !entry.is_regular_file()) continue;
      known[name] = {sys::read_if_there(entry.path()),
                     (entry.status().permissions() & fs::perms::owner_exec) != fs::perms::none};
    }
  }

 private:
  // The suite keys its cache of capability probes by neither compiler nor GPU, so each attempt gets a copy
  // of the one for its own toolchain, board, and number and kinds of GPUs.
  struct Answer {
    std::string text;
    bool executable = false;
  };
  using ProbeCache = std::map<std::string, Answer>;

  static sys::Strings key_of(const Launch& launch) {
    sys::Strings key = {launch.job.toolchain, launch.job.board};
    // A device that was taken on trust may be of any kind.
    for (const auto& gpu : launch.devices)
      key.push_back(gpu.target.empty() ? gpu.id : gpu.target + gpu.model);
    return key;
  }

  ProbeCache known_answers(const Launch& launch) {
    const std::lock_guard lock(mutex_);
    return caches_[key_of(launch)];
  }

  fs::path suite_;
  dejagnu::Runtest runtest_;
  std::mutex mutex_;
  std::map<sys::Strings, ProbeCache> caches_;
};

}  // namespace

std::unique_ptr<Driver> make_dejagnu_driver(const model::Settings& settings, const sys::Variables& variables,
                                            const fs::path& shared) {
  return std::make_unique<DejagnuDriver>(settings, variables, shared);
}

}  // namespace runner
