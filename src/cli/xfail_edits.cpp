#include <unistd.h>

#include <iostream>

#include "cli/xfail_flags.h"
#include "judge/matcher.h"
#include "report/output.h"
#include "report/wording.h"
#include "sys/unpack.h"
#include "xfail/list_exchange.h"
#include "xfail/list_report.h"

namespace cli {
namespace {

using Many = flags::Flags::Many;

struct Options {
  ListFlags list;
  model::Expectation entry;
  sys::Strings kinds;
  sys::Strings labels;
  xfail::Removal removal;
  xfail::AcceptFilter filter;
  std::string run = "latest";
  fs::path source;
  xfail::Dialect dialect = xfail::Dialect::unstated;
  bool replace = false;
  bool dry_run = false;
  bool yes = false;

  xfail::SaveMode saving() const { return dry_run ? xfail::SaveMode::dry_run : xfail::SaveMode::for_real; }
};

void add_note_flags(flags::Flags& flags, model::Expectation& entry) {
  flags.option("--reason", "TEXT", entry.reason, "Why; it goes into the entries and the log");
  flags.option("--bug", "URL", entry.bug, "Where it is tracked");
  flags.option("--owner", "NAME", entry.owner, "Who looks after it");
  flags.option("--expires", "YYYY-MM-DD", entry.expires, "The last day on which it passes --strict");
}

void add_when_flags(flags::Flags& flags, Options& options) {
  model::When& when = options.entry.when;
  flags.group("Where it applies (default: everywhere)");
  flags.option("--toolchain", "GLOB", when.toolchain, "The toolchain's name");
  flags.option("--board", "GLOB", when.board, "The target board");
  flags.option("--flags", "GLOB", when.flags, "The run's --cflags and arguments for runtest");
  flags.option("--check-type", "GLOB", when.check_type, "check, check-read1 or check-readmore");
  flags.option("--gpu", "GLOB", when.gpu, "The GPU's target, such as 'gfx10*'");
  flags.option("--branch", "GLOB", when.branch, "The label branch");
  flags.option("--compiler", "RANGE", when.compiler, "The C compiler's version, such as '<17'");
  flags.option("--debugger", "RANGE", when.debugger, "The debugger's version, such as '>=13, <16'");
  flags.options("--label", "KEY=GLOB", options.labels, Many::repeated, "Any label; may be repeated");
}

void require_reason(const Options& options) {
  if (sys::trim(options.entry.reason).empty() && !options.dry_run)
    sys::fail<sys::UsageError>("say why with --reason TEXT");
}

// Refuses a malformed pattern, range or date before the list is touched.
model::Expectation checked_entry(const Options& options) {
  model::Expectation entry = options.entry;
  entry.when.labels = flags::parse_labels(options.labels);
  judge::validate({.entries = {entry}}, "the command line");
  return entry;
}

int change(const flags::Flags& flags, const Options& options, const std::string& reason,
           const std::function<void(xfail::Entries&)>& edit) {
  const xfail::ListPlace place = options.list.place(flags);
  const auto step = xfail::edit_list(place, reason, options.saving(), edit);
  options.list.warn_of_missing_files({.name = step.name, .entries = step.added});
  report::print(stdout, options.list.format == flags::Format::json
                            ? xfail::change_json(step, step.changed() && !options.dry_run, nullptr)
                            : xfail::change_text(step, report::Style::of(stdout)) +
                                  outcome_line(place, step, options.saving()));
  return flags::kPass;
}

std::vector<model::Kind> kinds_named(const sys::Strings& names) {
  std::vector<model::Kind> kinds;
  for (const auto& name : names) {
    const size_t before = kinds.size();
    for (const auto kind : model::all_of<model::Kind>()) {
      if (sys::lower(name) == "any" || sys::lower(name) == name_of(kind)) kinds.push_back(kind);
    }
    if (kinds.size() == before) {
      sys::fail<sys::UsageError>("--kind {} is none of {}, any", name,
                                 sys::join(model::all_names<model::Kind>(), ", "));
    }
  }
  return kinds;
}

int add(const flags::Flags& flags, const Options& options) {
  require_reason(options);
  model::Expectation entry = checked_entry(options);
  entry.file = sys::trim(entry.file);
  if (entry.file.starts_with("./")) entry.file.erase(0, 2);
  if (entry.file.starts_with('/') ||
      !(entry.file.ends_with(".exp") || entry.file.ends_with(".py") || judge::is_glob(entry.file))) {
    sys::fail<sys::UsageError>(
        "\"{}\" is not a test file of a suite, such as gdb.base/break.exp or 'gdb.base/*'", entry.file);
  }
  // Flags drops a blank value, and an entry with no check covers the whole file.
  const auto typed_checks =
      static_cast<size_t>(std::count(flags.typed().begin(), flags.typed().end(), "--check"));
  if (typed_checks > entry.checks.size()) entry.checks.emplace_back();
  for (auto& check : entry.checks) check = std::string(model::bare_name(check));
  if (!options.kinds.empty()) entry.kinds = kinds_named(options.kinds);
  return change(flags, options, entry.reason,
                [&](xfail::Entries& entries) { xfail::add_entries(entries, {entry}); });
}

int remove(const flags::Flags& flags, const Options& options) {
  xfail::Removal removal = options.removal;
  if (flags.given("--check") && removal.checks.empty()) removal.checks.emplace_back();
  const std::string& reason = options.entry.reason;
  return change(flags, options, reason.empty() ? "removed " + sys::join(removal.subjects, ", ") : reason,
                [&](xfail::Entries& entries) { xfail::remove_entries(entries, removal); });
}

// The flags fill in what an imported entry leaves open.
void complete(model::Expectation& entry, const model::Expectation& given) {
  using model::Expectation;
  using model::When;
  for (const auto field : {&When::toolchain, &When::board, &When::flags, &When::check_type, &When::gpu,
                           &When::branch, &When::compiler, &When::debugger}) {
    if ((entry.when.*field).empty()) entry.when.*field = given.when.*field;
  }
  entry.when.labels.insert(given.when.labels.begin(), given.when.labels.end());
  for (const auto field :
       {&Expectation::reason, &Expectation::bug, &Expectation::owner, &Expectation::expires}) {
    if ((entry.*field).empty()) entry.*field = given.*field;
  }
}

int import_list(const flags::Flags& flags, const Options& options) {
  model::Expectation given = checked_entry(options);
  if (given.reason.empty()) given.reason = fmt::format("imported from {}", options.source.filename());
  xfail::ImportedEntries imported = xfail::read_foreign_list(
      sys::read_unpacked(options.source, xfail::kLargestListFile), options.source, options.dialect);
  for (auto& entry : imported.entries) complete(entry, given);
  for (const auto& remark : imported.remarks) report::print(stderr, sys::printable(remark) + "\n");
  return change(flags, options, given.reason, [&](xfail::Entries& entries) {
    if (options.replace) entries.clear();
    xfail::add_entries(entries, imported.entries);
  });
}

// Entries in `default` would do nothing for the next run with the same --xfail.
void require_named_list(const flags::Flags& flags, const model::Run& run) {
  const model::ExpectationList* list = model::named_list(run.expectations);
  if (list == nullptr || flags.given("--xfail") || flags.given("--list")) return;
  sys::fail<sys::UsageError>(
      "run {} was judged by the list {}; give {}, or name a list with --list", run.id, list->name,
      list->source.empty() ? "its file with --xfail" : "--xfail " + sys::shell_quote(list->source));
}

bool is_confirmed(const xfail::ListPlace& place) {
  if (isatty(STDIN_FILENO) == 0 || isatty(STDOUT_FILENO) == 0) return true;
  report::print(stdout, fmt::format("Write this to {}? [y/N] ", title_of(place)));
  std::string answer;
  std::getline(std::cin, answer);
  return sys::lower(sys::trim(answer)).starts_with('y');
}

int accept(const flags::Flags& flags, const Options& options) {
  require_reason(options);
  const xfail::ListPlace place = options.list.place(flags);
  model::Run run = archive::find_run(options.run, place.database).run;
  require_named_list(flags, run);
  const auto proposal =
      xfail::propose_acceptance(std::move(run), place, options.filter, checked_entry(options));
  const model::Judgement& after = proposal.after.judgement;
  if (proposal.entries.size() == proposal.carried && options.filter.limits())
    sys::fail("no unexpected failure of run {} has that file, toolchain and signature",
              proposal.after.run.id);

  const auto edit = [&](xfail::Entries& entries) { xfail::add_entries(entries, proposal.entries); };
  const std::string reason = fmt::format("{} (accepted run {})", options.entry.reason, proposal.after.run.id);
  const bool json = options.list.format == flags::Format::json;
  auto step = xfail::edit_list(place, reason, xfail::SaveMode::dry_run, edit);
  std::string text = xfail::change_text(step, report::Style::of(stdout));
  if (proposal.carried > 0) {
    text += fmt::format("That includes {} from the run's other lists, which a run with {} lacks.\n",
                        entry_count(proposal.carried), title_of(place));
  }
  text += fmt::format("With {}, run {} is judged {}\n", step.changed() ? "this" : title_of(place),
                      sys::printable(proposal.after.run.id), sys::printable(report::verdict_line(after)));
  if (!json) report::print(stdout, text);
  options.list.warn_of_missing_files({.name = step.name, .entries = step.added});

  const bool writes = step.changed() && !options.dry_run && (options.yes || json || is_confirmed(place));
  if (writes) step = xfail::edit_list(place, reason, xfail::SaveMode::for_real, edit);
  report::print(stdout, json ? xfail::change_json(step, writes, &after)
                             : outcome_line(place, step,
                                            writes ? xfail::SaveMode::for_real : xfail::SaveMode::dry_run));
  if (step.changed() && !writes && !options.dry_run) return flags::kFail;
  return options.filter.limits() ? flags::kPass : flags::exit_code(after.verdict);
}

template <typename Action>
std::pair<flags::Flags&, Options&> declare(flags::Flags& xfail, const char* name, const char* description,
                                           Action action) {
  flags::Flags& flags = xfail.subcommand(name, description);
  auto& options = flags.keep<Options>();
  options.list.declare(flags);
  flags.flag("--dry-run", options.dry_run, "Show the change, and write nothing");
  flags::add_format_flag(flags, options.list.format);
  flags.action([&flags, &options, action] { return action(flags, options); });
  return {flags, options};
}

}  // namespace

void add_xfail_add(flags::Flags& xfail) {
  const auto [flags, options] = declare(xfail, "add", "Add an entry, or change the notes of one", add);
  model::Expectation& entry = options.entry;
  flags.group("The entry");
  flags.option("FILE", "FILE", entry.file, "A test file of the suite, or a glob");
  flags.require("FILE");
  flags.options("--check", "NAME", entry.checks, Many::repeated,
                "The exact name of a check; may be repeated (default: the whole file)");
  // A check may have no name.
  flags.may_be_empty("--check");
  flags.option("--pattern", "REGEX", entry.pattern, "The checks whose names match");
  flags.options(
      "--kind", "KIND", options.kinds, Many::commas,
      "wrong (the default), timeout, crash, build, error, unfinished, sanitizer or any; may be repeated");
  flags.option("--cause", "REGEX", entry.cause, "Only a failure whose own text matches");
  flags.choice("--expect", entry.expect, "What is expected (default: fail)");
  add_note_flags(flags, entry);
  add_when_flags(flags, options);
}

void add_xfail_remove(flags::Flags& xfail) {
  const auto [flags, options] = declare(xfail, "remove", "Remove entries, or some of their checks", remove);
  flags.options("ENTRIES", "ENTRIES", options.removal.subjects, Many::following,
                "Ids as `xfail list` prints them, or test files, directories or globs");
  flags.require("ENTRIES");
  flags.options("--check", "NAME", options.removal.checks, Many::repeated,
                "Only this check; may be repeated");
  flags.may_be_empty("--check");
  flags.option("--toolchain", "NAME", options.removal.toolchain, "Only entries that name this toolchain");
  flags.option("--reason", "TEXT", options.entry.reason, "Why, for the log");
}

void add_xfail_accept(flags::Flags& xfail) {
  const auto [flags, options] =
      declare(xfail, "accept", "Add the narrowest entries that turn a run green", accept);
  flags.option("RUN", "RUN", options.run,
               "An id, latest (the default), previous, last-green, branch=NAME or a run directory");
  add_note_flags(flags, options.entry);
  flags.flag("-y,--yes", options.yes, "On a terminal, do not ask before writing");
  flags.group("Which failures (default: all that fail the run)");
  flags.options("--file", "FILE", options.filter.files, Many::repeated,
                "Of this test file, directory or glob");
  flags.options("--toolchain", "NAME,...", options.filter.toolchains, Many::commas, "Under these toolchains");
  flags.options("--signature", "TEXT", options.filter.signatures, Many::repeated,
                "Whose signature, as the report prints it, holds this text");
  flags.flag("--flaky", options.filter.flaky, "Also those that a retry cleared");
}

void add_xfail_import(flags::Flags& xfail) {
  const auto [flags, options] =
      declare(xfail, "import", "Add the entries of AMD's ignore list, a list of FAIL lines or a list's file",
              import_list);
  flags.option("SOURCE", "SOURCE", options.source, "The file to read");
  flags.require("SOURCE");
  flags.choice("--dialect", options.dialect,
               "How result lines are meant (default: auto, which is exact, but objects to a line that looks "
               "otherwise)");
  flags.flag("--replace", options.replace, "Drop the entries that the list has now");
  add_note_flags(flags, options.entry);
  add_when_flags(flags, options);
}

}  // namespace cli
