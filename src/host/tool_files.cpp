#include "host/tool_files.h"

#include "host/toolchains.h"
#include "sys/process.h"

namespace host {
namespace {

constexpr double kTimeLimit = 60;

// The absolute paths among the words of a text.
sys::Strings paths_in(std::string_view text) {
  sys::Strings paths;
  for (const auto line : sys::lines(text)) {
    // A path in quotes may hold blanks.
    const auto pieces = sys::split(line, '"');
    for (size_t i = 0; i < pieces.size(); ++i) {
      for (const auto word : i % 2 == 1 ? std::vector{pieces[i]} : sys::split(pieces[i], ' ')) {
        if (sys::trim(word).starts_with('/')) paths.emplace_back(sys::trim(word));
      }
    }
  }
  return paths;
}

// From a link line, the files that -lNAME may stand for.
void add_link_libraries(std::string_view commands, std::set<fs::path>& files) {
  const std::string unquoted = sys::replace_all(sys::replace_all(std::string(commands), "\"", ""), "\n", " ");
  const auto words = sys::split(unquoted, ' ');
  for (const auto directory : words) {
    for (const auto name : words) {
      if (!directory.starts_with("-L") || !name.starts_with("-l")) continue;
      for (const char* form : {"so", "so.1", "so.6"}) {
        const fs::path library = fmt::format("{}/lib{}.{}", directory.substr(2), name.substr(2), form);
        if (std::error_code error; fs::is_regular_file(library, error)) files.insert(library);
      }
    }
  }
}

}  // namespace

DebuggerFiles debugger_files(const fs::path& debugger, const sys::Variables& variables) {
  sys::Command ask{
      .argv = {debugger, "-nx", "-batch", "-ex", "shell cat /proc/$PPID/maps", "-ex", "show data-directory"},
      .variables = variables};
  ask.variables["SHELL"] = "/bin/sh";
  const std::string answer = sys::capture(ask, kTimeLimit).text;
  DebuggerFiles found;
  for (const auto line : sys::lines(answer)) {
    if (sys::contains(line, " r-xp ") && sys::contains(line, " /"))
      found.files.insert(line.substr(line.find(" /") + 1));
    if (sys::contains(line, "data directory is \"")) found.data_directory = sys::split(line, '"')[1];
  }
  if (found.files.empty()) sys::fail("the debugger does not say which files it is made of");
  found.files.insert(debugger);
  return found;
}

std::set<fs::path> toolchain_files(const model::Toolchain& toolchain, const sys::Variables& variables) {
  sys::Strings programs;
  std::set<fs::path> files;
  for (const auto& [compiler, language] :
       {std::pair{toolchain.cc, "c"}, {toolchain.cxx, "c++"}, {toolchain.fortran, "f95"}}) {
    const auto driver = program_of(compiler, variables);
    if (!driver) continue;
    programs.push_back(*driver);
    sys::Strings argv = sys::shell_words(compiler);
    // Behind a wrapper such as ccache, the compiler is a later word.
    std::copy_if(argv.begin() + 1, argv.end(), std::back_inserter(programs),
                 [](auto& word) { return !word.starts_with('-'); });
    argv.insert(argv.end(), {"-###", "-x", language, "/dev/null"});
    const std::string commands = sys::capture({.argv = argv, .variables = variables}, kTimeLimit).text;
    for (const auto& path : paths_in(commands)) {
      if (std::error_code error; fs::is_regular_file(path, error)) files.insert(path);
      programs.push_back(path);
    }
    add_link_libraries(commands, files);
    // GCC's collect2 finds the linker by itself.
    argv.resize(argv.size() - 4);
    argv.emplace_back("-print-prog-name=ld");
    if (compiler == toolchain.cc)
      programs.push_back(
          sys::first_line(sys::capture({.argv = argv, .variables = variables}, kTimeLimit).text));
  }
  files.merge(with_libraries(programs, variables));
  return files;
}

std::set<fs::path> with_libraries(const sys::Strings& programs, const sys::Variables& variables) {
  std::set<fs::path> files;
  for (const auto& name : programs) {
    if (const auto program = sys::find_program(name, variables)) files.insert(fs::canonical(*program));
  }
  if (files.empty()) return files;
  if (!sys::find_program("ldd", variables)) sys::fail("there is no ldd to list the libraries of the tools");
  sys::Strings argv = {"ldd"};
  argv.insert(argv.end(), files.begin(), files.end());
  const std::string listing = sys::capture({.argv = argv, .variables = variables}, kTimeLimit).text;
  for (const auto line : sys::lines(listing)) {
    const size_t begin = line.find('/');
    const size_t end = line.rfind(" (0x");
    if (end != std::string_view::npos && begin < end) files.insert(line.substr(begin, end - begin));
  }
  return files;
}

}  // namespace host
