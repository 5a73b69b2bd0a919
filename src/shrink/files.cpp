#include "shrink/files.h"

#include <re2/re2.h>

#include "sys/files.h"

namespace shrink {
namespace {

constexpr std::string_view kSources = "sources";

// No line names these, and the debugger looks for them beside a program.
bool is_side_product(const fs::path& name) {
  return sys::any_glob_matches(std::array{"*.dwo", "*.dwp", "*.dwz", "*.debug", "*.so", "*.so.*"}, name);
}

bool is_of_the_suite_itself(const fs::path& name) {
  return sys::any_glob_matches(std::array{"gdb.cmd*", "gdb.in*", "gdbserver.cmd*"}, name);
}

}  // namespace

Files::Files(Places places, std::string_view log) : places_(std::move(places)) {
  static const RE2 build(R"(Executing on host: (.* -o (\S+).*?)\s*\(timeout = \d+\))", RE2::Latin1);
  static const RE2 blanks(" +");
  for (const auto line : sys::lines(log)) {
    std::string command;
    std::string product;
    if (!RE2::PartialMatch({line.data(), line.size()}, build, &command, &product)) continue;
    RE2::GlobalReplace(&command, blanks, " ");
    build_lines_[fs::path(relocated(product)).lexically_normal()] = relocated(command);
  }
}

std::string Files::relocated(std::string text) const {
  text = sys::replace_all(std::move(text), places_.outputs_seen.native(), ".");
  return sys::replace_all(std::move(text), places_.suite_seen.native() + "/", fmt::format("./{}/", kSources));
}

sys::Strings Files::debugger_arguments() const {
  return {"-iex", fmt::format("set substitute-path {} .", places_.outputs_seen), "-iex",
          fmt::format("set substitute-path {} {}", places_.suite_seen, kSources)};
}

fs::path Files::source_of(const fs::path& name) const {
  return *name.begin() == kSources ? places_.suite / name.lexically_relative(kSources)
                                   : places_.outputs / name;
}

void Files::add(const fs::path& name, Needs& needs) const {
  static const RE2 include(R"re((?m)^\s*[#.]?\s*include\s*["<']([^">']+))re", RE2::Latin1);
  std::error_code absent;
  if (name.empty() || name.is_absolute() || *name.begin() == ".." ||
      !fs::is_regular_file(source_of(name), absent) || !needs.files.insert(name).second)
    return;
  if (const auto line = build_lines_.find(name); line != build_lines_.end()) {
    add_named(line->second, needs);
    needs.build_lines.push_back(line->second);
  }
  const std::string text = sys::read_if_there(source_of(name), sys::kMegabyte);
  re2::StringPiece rest(text);
  for (std::string included; RE2::FindAndConsume(&rest, include, &included);) {
    for (const fs::path& directory : {name.parent_path(), fs::path(kSources) / "lib"})
      add((directory / included).lexically_normal(), needs);
  }
}

void Files::add_named(std::string_view text, Needs& needs) const {
  static const RE2 path(R"((\./[^\s"',;:()]+))", RE2::Latin1);
  re2::StringPiece rest(text.data(), text.size());
  for (std::string found; RE2::FindAndConsume(&rest, path, &found);)
    add(fs::path(found).lexically_normal(), needs);
}

Files::Needs Files::needs_of(std::string_view text, bool all_outputs) const {
  Needs needs;
  add_named(text, needs);
  std::error_code absent;
  for (const auto& entry : fs::recursive_directory_iterator(places_.outputs, absent)) {
    const fs::path name = entry.path().lexically_relative(places_.outputs);
    if (all_outputs ? !is_of_the_suite_itself(name) : is_side_product(name) && !needs.files.empty())
      add(name, needs);
  }
  return needs;
}

void Files::copy(const Needs& needs, const fs::path& directory) const {
  sys::make_directories(directory);
  for (const fs::path& name : needs.files) {
    sys::make_directories((directory / name).parent_path());
    fs::copy_file(source_of(name), directory / name);
    // The debugger warns of a source that is newer than its program.
    fs::last_write_time(directory / name, fs::last_write_time(source_of(name)));
  }
}

}  // namespace shrink
