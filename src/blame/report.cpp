#include "blame/report.h"

namespace blame {
namespace {

constexpr size_t kJobsNamed = 4;

std::string with_change(const Sides& sides, Parts part, Parts guilty) {
  const std::string change =
      part == kRuntime ? sys::join(libraries_in(guilty), " and ") : sides.change_in(part);
  return fmt::format("the {}{}{}", name_of(culprits_in(part).at(0)), change.empty() ? "" : ", ", change);
}

std::string parts_finding(const Answer& answer, const Sides& sides) {
  sys::Strings parts;
  for (const Parts part : kCulprits) {
    if ((answer.parts & part) != 0) parts.push_back(with_change(sides, part, answer.parts));
  }
  std::string evidence = "the new one fails with all else old";
  if (parts.size() > 1) {
    evidence = "the new ones fail together with all else old, and no fewer of them do";
  } else if (answer.cures == true) {
    evidence = "the old one passes with all else new; " + evidence;
  }
  if (answer.cures == false) evidence += "; another of the changes fails it too";
  return fmt::format("{}: {}{}{}", sys::join(parts, ", with "), evidence, answer.remark.empty() ? "" : "; ",
                     answer.remark);
}

}  // namespace

std::string finding_of(const Answer& answer, const Sides& sides, const Count& bad) {
  switch (answer.kind) {
    case Answer::Kind::parts: return parts_finding(answer, sides);
    case Answer::Kind::flaky:
      return fmt::format("flaky: it fails in {} of {} tries here, {}", bad.failed, bad.tries(),
                         answer.remark);
    case Answer::Kind::machine: return "the machine: the good side fails here too";
    default: return "unknown: " + answer.remark;
  }
}

sys::Strings bisect_commands(Parts parts, const model::JudgedRun& bad, const model::JobKey& job,
                             const fs::path& database) {
  const std::string run = bad.directory.empty() ? bad.run.id : fs::absolute(bad.directory).native();
  sys::Strings words = {"dejaroc", "repro", run, job.file, "--db", fs::absolute(database), "--bisect"};
  if (job.board != "unix") words.insert(words.end(), {"--board", job.board});
  const std::string toolchain = sys::shell_quote(job.toolchain);
  const auto command = [&](std::string_view build, const std::string& flags) {
    const std::string step =
        fmt::format("{}{} --toolchain {}{}", build, sys::shell_line(words), toolchain, flags);
    return "git bisect start BAD GOOD && git bisect run sh -c " + sys::shell_quote(step);
  };
  sys::Strings commands;
  if ((parts & kDebugger) != 0)
    commands.push_back(command("make -C build all-gdb || exit 125; ", " --gdb build/gdb/gdb"));
  if ((parts & kCompiler) != 0) {
    const bool is_gcc = job.toolchain == "gcc";
    commands.push_back(command(
        is_gcc ? "make -C build install DESTDIR=$PWD/new || exit 125; " : "cmake --build build || exit 125; ",
        is_gcc ? "=new/usr/local/bin/gcc:new/usr/local/bin/g++" : "=build/bin/clang:build/bin/clang++"));
  }
  // The library's build must install into the tree that the run names.
  if ((parts & kRuntime) != 0)
    commands.push_back(command("cmake --build build --target install || exit 125; ", ""));
  if ((parts & kSuite) != 0) commands.push_back(command("", " --testsuite gdb/testsuite"));
  return commands;
}

std::string trial_line(const model::Trial& trial) {
  const std::string mix = trial.new_parts.empty() ? "all old" : "new " + sys::join(trial.new_parts, ", ");
  return sys::printable(fmt::format("{}  {}: {} of {} failed{}{}", label_of(trial.job), mix, trial.failed,
                                    trial.failed + trial.passed + trial.unclear,
                                    trial.remark.empty() ? "" : "; ", trial.remark)) +
         "\n";
}

std::string blame_text(const std::vector<model::Blame>& all, const report::Style& style) {
  std::string text;
  for (const model::Blame& blame : all) {
    sys::Strings jobs;
    for (const auto& job : std::span(blame.jobs).first(std::min(blame.jobs.size(), kJobsNamed)))
      jobs.push_back(label_of(job));
    if (blame.jobs.size() > kJobsNamed) jobs.emplace_back("…");
    text += fmt::format("\n{}  {}\n  {}\n  {}\n", sys::count_of(blame.jobs.size(), "job"),
                        style.paint(report::Colour::bold, sys::printable(blame.signature)),
                        sys::printable(blame.finding), sys::printable(sys::join(jobs, ", ")));
    for (const auto& command : blame.bisect) text += fmt::format("  {}\n", sys::printable(command));
  }
  return text;
}

}  // namespace blame
