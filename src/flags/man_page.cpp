#include <fmt/format.h>

#include "flags/outline.h"
#include "sys/version.h"

namespace flags {
namespace {

// What no flag says.
constexpr std::string_view kDejarocSections = R"(.SH EXIT STATUS
.TP
.B 0
Pass: the tests ran, and nothing failed unexpectedly.
.TP
.B 1
Fail: a job failed.
.TP
.B 2
A usage or set-up error.
.TP
.B 3
Incomplete: a job did not run, or the run did not test what it had to.
.SH ENVIRONMENT
.TP
.BI DEJAROC_ NAME
The value of the flag \fB\-\-\fIname\fR where the command line lacks it, as in DEJAROC_FILE_TIMEOUT=60.
.TP
.B OUTPUT_ARTIFACTS_DIR, THEROCK_BIN_DIR, ROCM_PATH
Where to find a ROCm tree without \fB\-\-rocm\fR.
.TP
.B NO_COLOR
Turns colour off.
.SH FILES
.TP
.I dejaroc.toml
Defaults for the flags that neither the command line nor a variable gives.
.TP
.I .dejaroc/
The database, and a directory for each run.
)";

// One line of text, in which nothing is a request, an escape or a typographic hyphen or quote.
std::string roff(std::string_view text) {
  std::string line = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    switch (letter) {
      case '\\': line += "\\e"; break;
      case '-': line += "\\-"; break;
      case '\'': line += "\\(aq"; break;
      case '"': line += "\\(dq"; break;
      case '`': line += "\\(ga"; break;
      case '\n': line += ' '; break;
      default: line += letter;
    }
  }
  return line;
}

std::string usage(const FlagOutline& flag) {
  sys::Strings names;
  for (const auto& name : flag.names) names.push_back(fmt::format("\\fB{}\\fR", roff(name)));
  std::string text = sys::join(names, ", ");
  if (flag.word.empty()) return text;
  return fmt::format("{}{}\\fI{}\\fR{}", text, text.empty() ? "" : " ", roff(flag.word),
                     flag.many ? "..." : "");
}

std::string synopsis(const CommandOutline& command) {
  std::string text = fmt::format("\\fB{}\\fR", roff(command.path));
  if (!command.flags.empty()) text += " [\\fIOPTIONS\\fR]";
  for (const auto& flag : command.flags) {
    if (flag.required) text += " " + usage(flag);
  }
  for (const auto& argument : command.arguments) {
    text += argument.required ? " " + usage(argument) : " [" + usage(argument) + "]";
  }
  return text + (command.subcommands.empty() ? "\n" : " \\fICOMMAND\\fR\n");
}

std::string entry(const FlagOutline& flag) {
  return fmt::format(".TP\n{}\n{}\n", usage(flag), roff(flag.help));
}

std::string entries(const CommandOutline& command) {
  std::string text;
  for (const auto& argument : command.arguments) text += entry(argument);
  sys::Strings groups;
  for (const auto& flag : command.flags) {
    if (!sys::has(groups, flag.group)) groups.push_back(flag.group);
  }
  for (const auto& group : groups) {
    if (sys::lower(group) != "options") text += fmt::format(".PP\n{}:\n", roff(group));
    for (const auto& flag : command.flags) {
      if (flag.group == group) text += entry(flag);
    }
  }
  return text;
}

}  // namespace

std::string man_page(const Outline& outline) {
  const CommandOutline& program = outline.front();
  // No date, so that the same source gives the same page.
  std::string page = fmt::format(".TH {} 1 \"\" \"dejaroc {}\" \"User Commands\"\n.nh\n.ad l\n",
                                 roff(sys::upper(program.path)), sys::version());
  page += fmt::format(".SH NAME\n{} \\- {}\n", roff(program.path), roff(program.description));
  page += ".SH SYNOPSIS\n" + synopsis(program);
  for (size_t index = 1; index < outline.size(); ++index) {
    if (outline[index].subcommands.empty()) page += ".br\n" + synopsis(outline[index]);
  }
  page += ".SH OPTIONS\n" + entries(program);
  if (outline.size() > 1) page += ".SH COMMANDS\n";
  for (size_t index = 1; index < outline.size(); ++index) {
    const CommandOutline& command = outline[index];
    page += fmt::format(".SS {}\n{}\n{}", roff(command.path), roff(command.description), entries(command));
  }
  const bool is_dejaroc = program.path == "dejaroc";
  if (is_dejaroc) page += kDejarocSections;
  return page + fmt::format(
                    ".SH SEE ALSO\n.BR {} (1),\n.BR runtest (1)\n.PP\n"
                    "The manual is in \\fIshare/doc/dejaroc\\fR of the installation.\n",
                    is_dejaroc ? "test_rocgdb" : "dejaroc");
}

}  // namespace flags
