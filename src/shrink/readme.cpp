#include "shrink/readme.h"

#include "judge/signature.h"
#include "report/explanation.h"

namespace shrink {
namespace {

constexpr size_t kLongestBlock = 20000;

// Indented text stays text in Markdown, whatever it holds.
std::string section(std::string_view title, std::string_view text) {
  if (sys::trim(text).empty()) return {};
  return fmt::format("\n## {}\n\n{}", title, report::indented(sys::shorten(text, kLongestBlock), "    "));
}

std::string versions_of(const model::Run& run) {
  sys::Strings lines = {run.environment.debugger_version, run.settings.toolchains.at(0).version,
                        run.environment.system};
  for (const auto& gpu : run.environment.gpus)
    lines.push_back(fmt::format("{} ({}), driver {}", gpu.model, gpu.target, gpu.driver));
  return sys::join(lines, "\n");
}

// As the debugger prints its own, at an internal error or a fatal signal.
std::string take_backtrace(std::string& reply) {
  const size_t begin = reply.find("----- Backtrace -----");
  if (begin == std::string::npos) return {};
  constexpr std::string_view kEnd = "\n---------------------";
  const size_t end = reply.find(kEnd, begin);
  const size_t length = end == std::string::npos ? end : end + kEnd.size() + 1 - begin;
  std::string backtrace = reply.substr(begin, length);
  reply.erase(begin, length);
  return backtrace;
}

}  // namespace

std::string readme(const BugReport& report) {
  constexpr std::array kTitles = {"The debugger crashes", "The debugger hangs",
                                  "The debugger gives a wrong reply"};
  const model::Failure& failure = *report.repro.kept_failure();
  const std::string place = failure.place.empty() ? report.repro.kept_attempt().job.file : failure.place;
  std::string reply = report.reply;
  std::string backtrace = take_backtrace(reply);
  if (report.kind == Fault::Kind::hang)
    backtrace = sys::read_if_there(report.repro.kept_directory() / "hang.txt");
  return fmt::format(
             "# {}\n\n{}\n`GDB=PATH ./run.sh` shows it, and exits with 1 for as long as it does. Of the "
             "test's {}, {} {} left{}.\n",
             kTitles.at(static_cast<size_t>(report.kind)),
             report::indented(fmt::format("{}\nin {}", judge::signature_of(failure), place), "    "),
             sys::count_of(report.sent, "command"), report.kept, report.kept == 1 ? "is" : "are",
             report.is_minimal ? "" : ", of which some may not be needed") +
         section("Commands", report.commands) + section("The reply to the last one", reply) +
         section("The pattern that the test expected",
                 report.kind == Fault::Kind::reply ? failure.pattern : "") +
         section("GDB's backtrace", backtrace) +
         section("The program's stack before the last command",
                 report.stack.starts_with('#') ? report.stack : "") +
         section("How the program was built", sys::join(report.build_lines, "\n")) +
         section("Versions", versions_of(report.repro.kept_run()));
}

}  // namespace shrink
