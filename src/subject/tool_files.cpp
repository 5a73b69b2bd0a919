#include "subject/tool_files.h"

#include <re2/re2.h>

#include "host/toolchains.h"
#include "sys/process.h"
#include "sys/signals.h"

namespace subject {
namespace {

constexpr double kTimeLimit = 60;

// Half an answer would pass for another tool. A cluster that cancels a task signals each of its processes, so
// a tool that was stopped is asked once more. Its exit code says nothing: ldd fails for any script.
std::string answer_to(const sys::Command& command) {
  for (int tries = 1;; ++tries) {
    const bool was_stopping = sys::stop_requested();
    sys::Output output = sys::capture(command, kTimeLimit);
    const sys::Exit& exit = output.exit;
    const bool cut_short = output.timed_out || exit.signal != 0 || exit.code > 128 ||
                           exit.signalled_from_outside || sys::stop_requested() != was_stopping;
    if (!cut_short) return std::move(output.text);
    if (output.timed_out || tries == 2) sys::fail("{} {}", command.argv[0], output.complaint());
  }
}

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

bool is_script(const fs::path& file) {
  std::error_code error;
  return fs::is_regular_file(file, error) &&
         (file.extension() == ".sh" || sys::read_if_there(file, 2) == "#!");
}

// A word may be a path, a file beside the script or a program on PATH.
std::vector<fs::path> files_named_in(const fs::path& script, const sys::Variables& variables) {
  static const RE2 word(R"(([\w./+@-]+))");
  const std::string text = sys::read_if_there(script, 65536);
  std::set<std::string> words;
  for (const auto line : sys::lines(text)) {
    if (sys::trim(line).starts_with('#')) continue;
    re2::StringPiece rest(line.data(), line.size());
    for (std::string found; RE2::FindAndConsume(&rest, word, &found);) words.insert(found);
  }
  std::vector<fs::path> files;
  for (const fs::path name : words) {
    files.push_back(script.parent_path() / name.relative_path());
    if (name.is_absolute()) files.push_back(name);
    if (!name.has_parent_path()) files.push_back(sys::find_program(name, variables).value_or(""));
  }
  return files;
}

// In the answer to -###, each command is a line that begins with a blank and a program.
bool shows_a_command(std::string_view answer, const sys::Variables& variables) {
  return std::ranges::any_of(sys::lines(answer), [&](std::string_view line) {
    const sys::Strings paths = paths_in(line);
    return line.starts_with(' ') && !paths.empty() && sys::find_program(paths[0], variables);
  });
}

}  // namespace

DebuggerFiles debugger_files(const fs::path& debugger, const sys::Variables& variables) {
  sys::Command ask{
      .argv = {debugger, "-nx", "-batch", "-ex", "shell cat /proc/$PPID/maps", "-ex", "show data-directory"},
      .variables = variables};
  ask.variables["SHELL"] = "/bin/sh";
  const std::string answer = answer_to(ask);
  const sys::Strings files = sys::programs_in_maps(answer);
  if (files.empty()) sys::fail("the debugger does not say which files it is made of");
  DebuggerFiles found{.program = files[0], .files = {files.begin(), files.end()}};
  for (const auto line : sys::lines(answer)) {
    if (sys::contains(line, "data directory is \"")) found.data_directory = sys::split(line, '"')[1];
  }
  // As in a container, whose paths are not this machine's.
  if (!fs::exists(found.program))
    sys::fail("the debugger's program {} cannot be seen from here", found.program);
  return found;
}

ToolchainFiles toolchain_files(const model::Toolchain& toolchain, const sys::Variables& variables) {
  sys::Strings programs;
  std::set<fs::path> files;
  std::string silent;
  for (const auto& [compiler, language] :
       {std::pair{toolchain.cc, "c"}, {toolchain.cxx, "c++"}, {toolchain.fortran, "f95"}}) {
    const auto driver = host::program_of(compiler, variables);
    if (!driver) continue;
    programs.push_back(*driver);
    sys::Strings argv = sys::shell_words(compiler);
    // Behind a wrapper such as ccache, the compiler is a later word.
    std::copy_if(argv.begin() + 1, argv.end(), std::back_inserter(programs),
                 [](auto& word) { return !word.starts_with('-'); });
    argv.insert(argv.end(), {"-###", "-x", language, "/dev/null"});
    const std::string commands = answer_to({.argv = argv, .variables = variables});
    if (!shows_a_command(commands, variables)) silent = compiler;
    // GCC names its own driver in this way, which is all that shows it behind a script.
    for (const auto line : sys::lines(commands)) {
      if (line.starts_with("COLLECT_GCC=")) programs.emplace_back(line.substr(line.find('=') + 1));
    }
    for (const auto& path : paths_in(commands)) {
      if (std::error_code error; fs::is_regular_file(path, error)) files.insert(path);
      programs.push_back(path);
    }
    add_link_libraries(commands, files);
    // GCC's collect2 finds the linker by itself.
    argv.resize(argv.size() - 4);
    argv.emplace_back("-print-prog-name=ld");
    if (compiler == toolchain.cc)
      programs.push_back(sys::first_line(answer_to({.argv = argv, .variables = variables})));
  }
  files.merge(with_libraries(programs, variables));
  return {std::move(files), silent};
}

std::set<fs::path> scripts_behind(const fs::path& program, const sys::Variables& variables) {
  if (!is_script(program)) return {};
  const fs::path first = fs::canonical(program);
  std::set<fs::path> scripts = {first};
  for (std::vector<fs::path> pending = {first}; !pending.empty();) {
    const fs::path script = std::move(pending.back());
    pending.pop_back();
    for (const auto& file : files_named_in(script, variables)) {
      if (is_script(file) && scripts.insert(fs::canonical(file)).second)
        pending.push_back(fs::canonical(file));
    }
  }
  scripts.erase(first);
  return scripts;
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
  for (const auto& program : std::set(files)) files.merge(scripts_behind(program, variables));
  const std::string listing = answer_to({.argv = argv, .variables = variables});
  for (const auto line : sys::lines(listing)) {
    const size_t begin = line.find('/');
    const size_t end = line.rfind(" (0x");
    if (end != std::string_view::npos && begin < end) files.insert(line.substr(begin, end - begin));
  }
  return files;
}

}  // namespace subject
