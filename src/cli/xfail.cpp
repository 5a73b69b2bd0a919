#include "cli/commands.h"
#include "cli/xfail_flags.h"
#include "codec/expectation_text.h"
#include "dejagnu/suite.h"
#include "judge/findings.h"
#include "model/file_names.h"
#include "report/output.h"
#include "sys/files.h"
#include "sys/user_file.h"
#include "xfail/list_exchange.h"
#include "xfail/list_report.h"
#include "xfail/missing_files.h"

namespace cli {
namespace {

enum class ExportFormat { amd, json };
constexpr auto names_of(ExportFormat /*tag*/) { return std::array{"amd", "json"}; }

struct Options {
  ListFlags list;
  sys::Strings files;
  std::string toolchain;
  std::string version;
  int count = 10;
  bool apply = false;
  ExportFormat export_format = ExportFormat::amd;
  fs::path output;
};

bool is_shown(const model::Expectation& entry, const Options& options) {
  const auto is_about = [&](const std::string& typed) {
    return model::names_file(typed, entry.file) || sys::glob_matches(entry.file, typed);
  };
  return (options.files.empty() || std::ranges::any_of(options.files, is_about)) &&
         (options.toolchain.empty() || entry.when.toolchain.empty() ||
          sys::glob_matches(sys::lower(entry.when.toolchain), sys::lower(options.toolchain)));
}

int show_list(const flags::Flags& flags, const Options& options) {
  const xfail::ListPlace place = options.list.place(flags);
  model::ExpectationList list = xfail::read_list(place, options.version);
  xfail::put_in_order(list.entries);
  const size_t all = list.entries.size();
  std::erase_if(list.entries, [&](const auto& entry) { return !is_shown(entry, options); });
  options.list.warn_of_missing_files(list);
  if (options.list.format == flags::Format::json) {
    report::print(stdout, xfail::list_json(list));
    return flags::kPass;
  }
  report::print(stdout,
                xfail::entries_text(list.entries, "", report::Style::of(stdout)) +
                    fmt::format("{}{} in {}, version {}\n",
                                list.entries.size() < all ? fmt::format("{} of ", list.entries.size()) : "",
                                entry_count(all), title_of(place), list.version));
  return flags::kPass;
}

int show_log(const flags::Flags& flags, const Options& options) {
  const xfail::ListPlace place = options.list.place(flags);
  const auto steps = xfail::list_log(place, options.count);
  options.list.warn_of_missing_files(xfail::read_list(place));
  report::print(stdout, options.list.format == flags::Format::json ? xfail::log_json(steps)
                        : steps.empty()
                            ? fmt::format("The database has no version of {} yet.\n", title_of(place))
                            : xfail::log_text(steps, report::Style::of(stdout)));
  return flags::kPass;
}

int prune(const flags::Flags& flags, const Options& options) {
  const xfail::ListPlace place = options.list.place(flags);
  model::ExpectationList list = xfail::read_list(place);
  const sys::Strings missing = options.list.warn_of_missing_files(list);
  const xfail::UsageSurvey survey = xfail::survey_use(std::move(list), place.database, options.count);
  const auto unused = survey.unused();
  const std::string runs = sys::count_of(options.count, "run");
  std::string text = xfail::unused_text(unused, report::Style::of(stdout));
  text += unused.empty() ? "Nothing to prune.\n"
                         : fmt::format("These matched nothing in the last {} where they applied{}.\n", runs,
                                       options.apply ? "" : "; --apply removes them");
  text += xfail::waiting_text(survey.waiting(), options.count, report::Style::of(stdout));
  const bool writes = options.apply && !unused.empty();
  if (writes) {
    const auto step = xfail::edit_list(place, fmt::format("pruned what matched nothing in {}", runs),
                                       xfail::SaveMode::for_real,
                                       [&](xfail::Entries& entries) { xfail::take_out(entries, unused); });
    text += outcome_line(place, step, xfail::SaveMode::for_real);
  }
  const bool json = options.list.format == flags::Format::json;
  report::print(stdout, json ? xfail::survey_json(survey, missing, writes) : text);
  return flags::kPass;
}

int export_list(const flags::Flags& flags, const Options& options) {
  model::ExpectationList list = xfail::read_list(options.list.place(flags), options.version);
  xfail::put_in_order(list.entries);
  options.list.warn_of_missing_files(list);
  const xfail::ExportedList exported = options.export_format == ExportFormat::amd
                                           ? xfail::to_ignore_list(list.entries)
                                           : xfail::ExportedList{codec::encode_expectations(list)};
  for (const auto& loss : exported.losses)
    report::print(stderr, fmt::format("dejaroc: warning: {}\n", sys::printable(loss)));
  if (options.output.empty()) {
    report::print(stdout, exported.text);
  } else {
    sys::save_user_file(options.output, exported.text);
  }
  return flags::kPass;
}

template <typename Action>
std::pair<flags::Flags&, Options&> declare(flags::Flags& xfail, const char* name, const char* description,
                                           Action action) {
  flags::Flags& flags = xfail.subcommand(name, description);
  auto& options = flags.keep<Options>();
  options.list.declare(flags);
  flags.action([&flags, &options, action] { return action(flags, options); });
  return {flags, options};
}

constexpr const char* kAtHelp = "An earlier version, as the log names it";

void add_xfail_list(flags::Flags& xfail) {
  const auto [flags, options] = declare(xfail, "list", "Print the entries of a list", show_list);
  flags.options("FILES", "FILES", options.files, flags::Flags::Many::following,
                "Only the entries for these test files, directories or globs");
  flags.option("--toolchain", "NAME", options.toolchain, "Only those that apply under this toolchain");
  flags.option("--at", "VERSION", options.version, kAtHelp);
  flags::add_format_flag(flags, options.list.format);
}

void add_xfail_prune(flags::Flags& xfail) {
  const auto [flags, options] =
      declare(xfail, "prune", "Propose the entries and checks that match nothing now", prune);
  flags.option("--runs", "N", options.count, 1,
               "In how many of the last runs where they applied (default: 10)");
  flags.flag("--apply", options.apply, "Remove them");
  flags::add_format_flag(flags, options.list.format);
}

void add_xfail_log(flags::Flags& xfail) {
  const auto [flags, options] =
      declare(xfail, "log", "Print who changed a list, when, why and how", show_log);
  flags.option("-n,--limit", "N", options.count, 1, "How many versions, newest first (default: 10)");
  flags::add_format_flag(flags, options.list.format);
}

void add_xfail_export(flags::Flags& xfail) {
  const auto [flags, options] =
      declare(xfail, "export", "Write a list as AMD's ignore list, or in full", export_list);
  flags.choice("--format", options.export_format, "AMD's ignore list (the default), or dejaroc's own form");
  flags.option("-o,--output", "FILE", options.output, "Where to write it (default: standard output)");
  flags.option("--at", "VERSION", options.version, kAtHelp);
}

}  // namespace

void ListFlags::declare(flags::Flags& flags) {
  flags::add_xfail_flag(flags, files, "The list's file, which a change rewrites");
  flags.option("--list", "NAME", given.name, "A list in the database (default: default)");
  flags::add_database_flag(flags, given.database);
  flags.option("--testsuite", "DIR", suite,
               "Name the entries that have no file in this suite (default: that of the list's last run)");
  flags.command_line_only();
}

xfail::ListPlace ListFlags::place(const flags::Flags& flags) const {
  xfail::ListPlace place = given;
  const bool file_typed = sys::has(flags.typed(), "--xfail");
  const bool list_typed = sys::has(flags.typed(), "--list");
  if (file_typed && list_typed) sys::fail<sys::UsageError>("give --xfail or --list, not both");
  if (!files.empty() && !list_typed && !(flags.given("--list") && flags.borrowed("--xfail"))) {
    if (files.size() > 1 && !file_typed) {
      sys::fail<sys::UsageError>("the config file names several lists, {}; choose one with --xfail",
                                 sys::join(files, " and "));
    }
    place.file = files.back();
  }
  if (place.file.native().starts_with(xfail::kListPrefix)) {
    place.name = place.file.native().substr(xfail::kListPrefix.size());
    place.file.clear();
  }
  if (sys::trim(place.name).empty()) sys::fail<sys::UsageError>("a list needs a name");
  if (sys::has(flags.typed(), "--testsuite")) dejagnu::require_suite(suite);
  return place;
}

sys::Strings ListFlags::warn_of_missing_files(const model::ExpectationList& list) const {
  const fs::path known =
      fs::is_directory(suite) ? suite : xfail::suite_last_judged_by(given.database, list.name);
  sys::Strings missing = known.empty() ? sys::Strings() : xfail::files_missing_from(known, list.entries);
  if (!missing.empty()) {
    report::print(stderr, fmt::format("dejaroc: warning: {}\n",
                                      sys::printable(judge::missing_files_text(missing, known.native()))));
  }
  return missing;
}

std::string title_of(const xfail::ListPlace& place) {
  return sys::printable(place.file.empty() ? "the list " + place.name : place.file.native());
}

std::string entry_count(size_t count) {
  return fmt::format("{} {}", count, count == 1 ? "entry" : "entries");
}

std::string outcome_line(const xfail::ListPlace& place, const model::ListVersion& step,
                         xfail::SaveMode saving) {
  if (!step.changed()) return fmt::format("Nothing to change in {}.\n", title_of(place));
  if (saving == xfail::SaveMode::dry_run) return fmt::format("Nothing was written to {}.\n", title_of(place));
  return fmt::format("Wrote {}: version {}, {}.\n", title_of(place), step.version, entry_count(step.entries));
}

void add_xfail(flags::Flags& program) {
  flags::Flags& xfail = program.subcommand("xfail", "Keep the lists of expected failures");
  add_xfail_list(xfail);
  add_xfail_add(xfail);
  add_xfail_remove(xfail);
  add_xfail_accept(xfail);
  add_xfail_prune(xfail);
  add_xfail_log(xfail);
  add_xfail_import(xfail);
  add_xfail_export(xfail);
}

}  // namespace cli
