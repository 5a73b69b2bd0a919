#include "runner/driver.h"

#include "dejagnu/long_logs.h"

namespace runner {
namespace {

using dejagnu::Record;

constexpr std::string_view kStartMark = "started";

// Runs the ROCr debug agent's run-test.py, which prints DejaGnu-like result lines and then "OVERALL: ".
class AgentDriver : public Driver {
 public:
  explicit AgentDriver(model::AgentSuite suite) : suite_(std::move(suite)) {}

  std::string_view program_name() const override { return "run-test.py"; }
  bool asks_for_gpu() const override { return false; }
  bool probes() const override { return false; }
  std::string text_hash(const model::JobKey& /*job*/) const override { return {}; }

  sys::Command prepare(const Launch& launch) override {
    sys::write_file(launch.scratch / kStartMark, "");
    return {.argv = {suite_.python, suite_.script, suite_.program_directory},
            // Results must reach us as they come, and before a hung script is killed.
            .variables = {{"PYTHONUNBUFFERED", "1"}},
            .directory = suite_.script.parent_path()};
  }

  fs::path followed_file(const Launch& launch) const override { return launch.output(); }

  std::optional<Record> parse(std::string_view line) const override {
    if (line.starts_with("OVERALL: ")) return Record{.type = Record::Type::end, .more = std::string(line)};
    const auto result = dejagnu::parse_result(line);
    const bool is_count =
        result && sys::trim(result->name).find_first_not_of("0123456789") == std::string_view::npos;
    if ((!result && !line.starts_with("ERROR:")) || is_count) return std::nullopt;
    return Record{.text = std::string(line)};
  }

  void conclude(const Launch& launch, const sys::Exit& exit, std::vector<Record>& records) override {
    const std::string output = dejagnu::read_log(launch.output());
    const std::string log = details(launch, output) + "\n--- what run-test.py printed ---\n" + output;
    sys::write_file(launch.log(), log);
    size_t searched = 0;
    bool failed = false;
    for (auto& record : records) {
      if (record.type != Record::Type::line) continue;
      failed = failed || record.text.starts_with("FAIL") || record.text.starts_with("ERROR");
      if (const size_t at = log.find(record.text, searched); at != std::string::npos)
        record.log_offset = searched = at;
    }
    const bool ended = !records.empty() && records.back().type == Record::Type::end;
    if (ended && !failed && (!exit.ok() || records.back().more != "OVERALL: PASS")) {
      records.push_back({.text = fmt::format("ERROR: run-test.py said {} and {}, but named no failing test",
                                             records.back().more, exit.description())});
    }
  }

  std::vector<dejagnu::Mask> masks(const Launch& /*launch*/) const override { return {}; }

  void learn_from(const Launch& /*launch*/) override {}

 private:
  // Each attempt overwrites run-test.log. One that is older than this attempt belongs to another.
  std::string details(const Launch& launch, std::string_view output) const {
    constexpr std::string_view kAnnouncement = "Diagnostic log: ";
    fs::path path = suite_.program_directory / "run-test.log";
    if (!fs::exists(path)) path = suite_.script.parent_path() / "run-test.log";
    for (const auto line : sys::lines(output)) {
      if (line.starts_with(kAnnouncement)) path = line.substr(kAnnouncement.size());
    }
    std::error_code absent;
    const bool fresh =
        fs::last_write_time(path, absent) >= fs::last_write_time(launch.scratch / kStartMark, absent);
    return fresh ? dejagnu::read_log(path) : "";
  }

  model::AgentSuite suite_;
};

}  // namespace

std::unique_ptr<Driver> make_agent_driver(const model::AgentSuite& suite) {
  return std::make_unique<AgentDriver>(suite);
}

}  // namespace runner
