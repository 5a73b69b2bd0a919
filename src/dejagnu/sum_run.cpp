#include "dejagnu/sum_run.h"

#include <ctime>
#include <tuple>

#include "dejagnu/log_file.h"
#include "dejagnu/log_text.h"
#include "dejagnu/long_logs.h"
#include "dejagnu/own_sum.h"
#include "dejagnu/reading.h"
#include "dejagnu/sorted_sum.h"
#include "sys/clock.h"
#include "sys/hash.h"

namespace dejagnu {
namespace {

using model::Account;

// DejaGnu writes local time and no zone. Taking it as UTC gives one id on every machine.
double date_in(std::string_view heading) {
  const size_t on = heading.rfind(" on ");
  if (on == std::string_view::npos) return 0;
  const std::string date(heading.substr(on + 4));
  for (const char* format : {"%a %b %d %H:%M:%S %Y", "%a %b %d %H:%M:%S %Z %Y"}) {
    std::tm parts{};
    if (strptime(date.c_str(), format, &parts) != nullptr)
      return std::max(0.0, static_cast<double>(timegm(&parts)));
  }
  return 0;
}

// "gdb 16.3", from "/usr/bin/gdb version  16.3 -nw -nx".
std::string version_in(const SumFile& sum) {
  constexpr std::string_view kWord = " version ";
  if (sum.version_line.empty()) return {};
  const std::string_view rest =
      sys::trim(sum.version_line.substr(sum.version_line.find(kWord) + kWord.size()));
  return fmt::format("{} {}", sum.tool, rest.substr(0, rest.find(' ')));
}

// All that one job wrote, which is more than one section if it ran twice or the lines were sorted.
struct JobText {
  std::string_view board;
  std::string_view file;
  std::vector<std::string_view> messages;
  // The .sum ends in it.
  bool cut_off = false;
};

class Importer {
 public:
  Importer(std::string_view text, SumFile sum, std::string_view log) : text_(text), sum_(std::move(sum)) {
    const std::string_view heading = sys::trim(log.substr(0, log.find('\n')));
    if (date_in(heading) != 0 && date_in(sum_.heading) != 0 && date_in(heading) != date_in(sum_.heading)) {
      run_.remarks.push_back(fmt::format("The .log is of another run ({}), and was left out.", heading));
    } else if (log.empty()) {
      run_.remarks.push_back(fmt::format("There is no .log, so failures show no exchange{}.",
                                         sum_.is_own ? "" : ", and a file that stopped early looks whole"));
    } else {
      log_ = log;
      log_sections_ = split_log(log, sum_.tool);
      log_is_whole_ = sys::contains(log, " Summary ===");
      log_marks_ends_ = completion_in(log).has_value() || sys::contains(log, "\nUsing ");
    }
  }

  SumRun read(const std::string& given_toolchain) {
    describe_run(given_toolchain);
    const auto jobs = gather_jobs();
    choose_masks();
    double clock = run_.started;
    for (const auto& job : jobs) {
      model::Job& planned = run_.plan.emplace_back(
          model::Job{{std::string(job.file), run_.settings.toolchains[0].name, board_name(job.board)}});
      auto attempt = sum_.is_own ? read_own_job(job, planned) : read_job(job, planned.key);
      if (!attempt) continue;
      keep_log(job, *attempt);
      attempt->started = clock;
      clock += attempt->seconds;
      run_.attempts.push_back(std::move(*attempt));
    }
    if (sum_.cores > 0) add_cores();
    state_doubts();
    return {std::move(run_), std::move(logs_)};
  }

 private:
  void describe_run(const std::string& given_toolchain) {
    const std::string compiler = compiler_in(log_);
    const char* shown = compiler.empty() ? kUnknownToolchain : compiler.starts_with("gcc") ? "gcc" : "llvm";
    run_.settings.toolchains = {
        {.name = given_toolchain.empty() ? shown : given_toolchain, .version = compiler}};
    run_.origin = model::Origin::import;
    run_.started = date_in(sum_.heading);
    run_.id =
        fmt::format("{}-{}", run_.started == 0 ? "undated" : sys::utc_text(run_.started, "%Y%m%d-%H%M%S"),
                    sys::hash(sys::hash(text_) + given_toolchain).substr(0, 12));
    run_.environment.system = sum_.target;
    const std::string_view debugger = debugger_in(log_);
    run_.environment.debugger_version = debugger.empty() ? version_in(sum_) : std::string(debugger);
  }

  std::vector<JobText> gather_jobs() {
    std::vector<JobText> jobs;
    std::map<std::pair<std::string, std::string_view>, size_t> places;
    for (const auto& section : sum_.sections) {
      const std::string_view file = file_in_suite(section.path, sum_.tool);
      if (run_.settings.suite.empty() && file.size() < section.path.size())
        run_.settings.suite = section.path.substr(0, section.path.size() - file.size() - 1);
      const auto [place, is_new] = places.try_emplace({board_name(section.board), file}, jobs.size());
      if (is_new) jobs.push_back({section.board, file});
      JobText& job = jobs[place->second];
      job.messages.insert(job.messages.end(), section.messages.begin(), section.messages.end());
      job.cut_off = sum_.last_section_open && &section == &sum_.sections.back();
    }
    return jobs;
  }

  // The same as a live run's, so that names compare equal. The build directory may be the suite's own.
  void choose_masks() {
    const std::string build(build_directory_in(log_.empty() ? text_ : log_));
    const std::string suite = run_.settings.suite;
    if (build.size() > 1) masks_.push_back({build + "/outputs", "<attempt>/outputs"});
    if (suite.size() > 2) masks_.push_back({suite, "<suite>"});
    if (build.size() > 1 && build != suite) masks_.push_back({build + "/", "<attempt>/"});
  }

  const std::vector<std::string_view>& log_sections_of(const JobText& job) {
    return log_sections_[{board_name(job.board), job.file}];
  }

  // It lasts until the next call. Only a file that ran twice needs a copy.
  std::string_view log_of_job(const JobText& job) {
    const auto& sections = log_sections_of(job);
    if (sections.size() == 1) return sections[0];
    joined_log_.clear();
    for (const auto section : sections) joined_log_ += section;
    return joined_log_;
  }

  model::Attempt read_job(const JobText& job, const model::JobKey& key) {
    model::Attempt attempt{.job = key};
    bool stopped_early = false;
    for (const std::string_view section : log_sections_of(job)) {
      const auto seconds = completion_in(section);
      attempt.seconds += seconds.value_or(0);
      const bool log_ends_here = !log_is_whole_ && section.end() == log_.end();
      stopped_early = stopped_early || (!seconds && log_marks_ends_ && !log_ends_here);
    }
    const std::string_view log = log_of_job(job);
    const bool ends_in_log = completion_in(log).has_value();
    if (!log_.empty() && !ends_in_log && !stopped_early && !job.cut_off && !sum_.is_own) ++unproven_;

    attempt.account = !log.empty() ? Account::sum_and_log : sorted_ ? Account::sorted_sum : Account::sum;
    auto records = records_of(
        attempt.account == Account::sorted_sum ? with_errors_in_place(job.messages) : job.messages, log);
    if (!stopped_early && !job.cut_off) records.push_back({.type = Record::Type::end});
    attempt.checks.reserve(job.messages.size());
    read_records(records, log, masks_, attempt);
    if (stopped_early && !job.cut_off) {
      attempt.failures.push_back({.kind = model::Kind::unfinished,
                                  .position = static_cast<int>(attempt.checks.size()),
                                  .cause = "the log does not show the end of the file",
                                  .log_line = static_cast<int>(std::count(log.begin(), log.end(), '\n'))});
    }
    attempt.symptoms = symptoms_in(log);
    return attempt;
  }

  // The lines say all that the judge needs. The log only adds the exchanges and the time.
  std::optional<model::Attempt> read_own_job(const JobText& job, model::Job& planned) {
    auto attempt = read_own_lines(job.messages, planned);
    if (!attempt) return attempt;
    attempt->complete = attempt->complete && !job.cut_off;
    if (log_.empty()) return attempt;
    const model::Attempt logged = read_job(job, planned.key);
    attempt->seconds = logged.seconds;
    attempt->symptoms = logged.symptoms;
    const auto key_of = [](const model::Failure& one) {
      return std::tuple(one.check, one.ordinal, one.check ? "" : one.cause);
    };
    std::map<decltype(key_of({})), const model::Failure*> explained;
    for (const auto& failure : logged.failures) {
      if (failure.log_line > 0) explained.emplace(key_of(failure), &failure);
    }
    for (auto& failure : attempt->failures) {
      const auto found = explained.find(key_of(failure));
      if (found == explained.end()) continue;
      failure.command = found->second->command;
      failure.detail = found->second->detail;
      failure.log_line = found->second->log_line;
      failure.is_effect = found->second->is_effect;
    }
    return attempt;
  }

  void keep_log(const JobText& job, model::Attempt& attempt) {
    if (attempt.failures.empty() || log_sections_of(job).empty()) return;
    logs_[log_of(attempt)] = cut_around_failures(log_of_job(job), attempt);
  }

  void add_cores() {
    const model::JobKey key{std::string(kUnnamedFile), run_.settings.toolchains[0].name,
                            run_.plan.empty() ? "unix" : run_.plan[0].key.board};
    auto attempt = std::ranges::find(run_.attempts, key, &model::Attempt::job);
    if (attempt == run_.attempts.end()) {
      run_.plan.push_back({key});
      attempt = run_.attempts.insert(attempt, {.job = key, .complete = true, .started = run_.started});
    }
    attempt->failures.push_back(
        {.kind = model::Kind::crash,
         .position = static_cast<int>(attempt->checks.size()),
         .cause = kUnexpectedCore,
         .detail = fmt::format("The Summary counts {}, and does not say which tests left them.",
                               sys::count_of(sum_.cores, "unexpected core file"))});
  }

  void state_doubts() {
    if (unproven_ > 0) {
      run_.remarks.push_back(fmt::format("The .log is not whole: it cannot show that {} reached the end.",
                                         sys::count_of(unproven_, "file")));
    }
    run_.remarks.insert(run_.remarks.end(), sum_.disagreements.begin(), sum_.disagreements.end());
    if (!sum_.disagreements.empty()) run_.gaps.emplace_back("the .sum disagrees with its Summary");
    if (!sum_.cut_off) return;
    run_.gaps.emplace_back("the .sum is cut off");
    const std::string where = sum_.last_section_open
                                  ? fmt::format(" in {}", file_in_suite(sum_.sections.back().path, sum_.tool))
                                  : "";
    run_.remarks.push_back(fmt::format("The .sum is cut off{}: no Summary of the whole ends it.", where));
  }

  std::string_view text_;
  SumFile sum_;
  bool sorted_ = looks_sorted(sum_);
  std::string_view log_;
  LogSections log_sections_;
  std::string joined_log_;
  bool log_is_whole_ = false;
  // A log that was filtered may have no such marks at all.
  bool log_marks_ends_ = false;
  size_t unproven_ = 0;
  std::vector<Mask> masks_;
  model::Run run_;
  std::map<std::string, std::string> logs_;
};

}  // namespace

std::optional<SumRun> read_sum(std::string sum, std::string_view log, const std::string& toolchain) {
  if (sum.starts_with("\xEF\xBB\xBF")) sum.erase(0, 3);
  // Only where the whole file was saved so: a name, too, may hold CRLF.
  const size_t first_end = sum.find('\n');
  if (first_end != std::string::npos && first_end > 0 && sum[first_end - 1] == '\r')
    sum = sys::replace_all(std::move(sum), "\r\n", "\n");
  SumFile parsed = parse_sum(sum);
  if (!parsed.recognised) return std::nullopt;
  return Importer(sum, std::move(parsed), log).read(toolchain);
}

}  // namespace dejagnu
