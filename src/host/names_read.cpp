#include "host/names_read.h"

#include <re2/re2.h>

#include <cstring>
#include <mutex>
#include <set>

#include "sys/environment.h"
#include "sys/files.h"

namespace host {
namespace {

using Names = std::set<std::string>;

// Enough for gdb.ada/NAME/, and an end to a cycle of links.
constexpr int kSuiteDepth = 3;

// A suite is megabytes of text with few mentions, so the pattern is only tried where "env" stands.
void add_names(std::string_view text, Names& names) {
  static const RE2 mention(R"(env(?:\(|iron(?:\.get\(|\[))["']?(\w+)["')])", RE2::Latin1);
  static const RE2 tcl_call(R"(env +"?(\w+))", RE2::Latin1);
  const char* const end = text.data() + text.size();
  for (const char* at = text.data();
       (at = static_cast<const char*>(memmem(at, end - at, "env", 3))) != nullptr; at += 3) {
    const std::string_view before(text.data(), at);
    if (before.ends_with("set ") || before.ends_with("set ::")) continue;
    re2::StringPiece rest(at, end - at);
    if (std::string name;
        RE2::Consume(&rest, before.ends_with("get") && at[3] == ' ' ? tcl_call : mention, &name))
      names.insert(name);
  }
}

bool is_script(std::string_view name) {
  return std::ranges::any_of(std::array{".exp", ".tcl", ".exp.in", ".inc", ".py"},
                             [&](const char* ending) { return name.ends_with(ending); });
}

void scan_directory(const fs::path& directory, int depth, Names& names) {
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(directory, unreadable)) {
    const std::string_view path = entry.path().native();
    if (is_script(path) && entry.is_regular_file(unreadable)) {
      add_names(sys::read_if_there(entry.path()), names);
    } else if (depth > 1 && entry.is_directory(unreadable) && !path.ends_with("/outputs")) {
      scan_directory(entry.path(), depth - 1, names);
    }
  }
}

// An init file, with the files that it sources and the directories of boards that it adds.
void scan_init_file(const fs::path& file, const std::string& home, std::set<fs::path>& seen, Names& names) {
  static const RE2 brings_in(R"(^[^#]*\b(?:source|load_file|boards_dir)\b)", RE2::Latin1);
  static const RE2 at_home(R"(~|\$(?:::)?env\(HOME\))", RE2::Latin1);
  static const RE2 absolute(R"([\s"{](/[^\s"}\];]+))", RE2::Latin1);
  std::error_code absent;
  if (!fs::is_regular_file(file, absent) || !seen.insert(fs::canonical(file, absent)).second) return;
  const std::string text = sys::read_if_there(file);
  add_names(text, names);
  for (const auto raw : sys::lines(text)) {
    std::string line = sys::replace_all(std::string(raw), "[file dirname [info script]]",
                                        fs::absolute(file).parent_path().native());
    if (!RE2::PartialMatch(line, brings_in)) continue;
    RE2::GlobalReplace(&line, at_home, home);
    re2::StringPiece rest(line);
    for (std::string path; RE2::FindAndConsume(&rest, absolute, &path);) {
      scan_init_file(path, home, seen, names);
      scan_directory(path, 2, names);
    }
  }
}

Names scan(const model::Settings& settings, const std::string& home, const fs::path& init) {
  Names names;
  if (settings.agent) {
    scan_directory(settings.suite, 1, names);
    return names;
  }
  std::error_code absent;
  // A mistaken --testsuite may be any tree, however large.
  if (fs::exists(settings.suite / "lib/gdb.exp", absent) ||
      fs::exists(settings.suite / "lib/tool/gdb.exp", absent))
    scan_directory(settings.suite, kSuiteDepth, names);
  std::set<fs::path> seen;
  scan_init_file(fs::path(home) / ".dejagnurc", home, seen, names);
  scan_init_file(init, home, seen, names);
  if (!init.empty()) scan_directory(init.parent_path() / "boards", 2, names);
  // As in --global_init=FILE.
  for (const auto& argument : settings.runtest_args) {
    if (argument.ends_with(".exp"))
      scan_init_file(argument.substr(argument.find('=') + 1), home, seen, names);
  }
  if (const auto runtest = sys::find_program("runtest", sys::own_variables()))
    scan_directory(runtest->parent_path() / "../share/dejagnu/baseboards", 1, names);
  return names;
}

}  // namespace

sys::Strings names_read_by_suite(const model::Settings& settings) {
  if (settings.suite.empty()) return {};
  const std::string home = sys::variable("HOME").value_or("/");
  const auto set = settings.set_variables.find("DEJAGNU");
  const std::string init =
      set != settings.set_variables.end() ? set->second : sys::variable("DEJAGNU").value_or("");
  sys::Strings key = {settings.suite, home, init};
  std::ranges::copy_if(settings.runtest_args, std::back_inserter(key),
                       [](const std::string& argument) { return argument.ends_with(".exp"); });

  static std::mutex mutex;
  static std::map<sys::Strings, Names> known;
  const std::lock_guard lock(mutex);
  if (!known.contains(key)) known[key] = scan(settings, home, init);
  return {known[key].begin(), known[key].end()};
}

}  // namespace host
