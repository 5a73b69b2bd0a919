#include "subject/survey.h"

#include <re2/re2.h>

#include "dejagnu/runtest.h"
#include "host/ci_environment.h"
#include "host/rocm_tree.h"
#include "host/tool_variables.h"
#include "host/toolchains.h"
#include "subject/machine_facts.h"
#include "subject/suite_files.h"
#include "subject/tool_files.h"
#include "sys/hash.h"
#include "sys/machine.h"

namespace subject {
namespace {

using model::Fact;
using model::Scope;

// A compiler's place may differ between machines. Its arguments may not.
std::string without_place(const std::string& command) {
  sys::Strings words = sys::shell_words(command);
  if (!words.empty()) words[0] = fs::path(words[0]).filename();
  return sys::shell_line(words);
}

class Surveyor {
 public:
  Surveyor(const model::Settings& settings, const fs::path& scratch, FileHashes& files, model::Facts& facts)
      : settings_(settings), variables_(host::tool_variables(settings)), files_(files), facts_(facts) {
    variables_["TMPDIR"] = scratch;
  }

  // Returns the digests of the planned files.
  std::map<std::string, std::string> survey_suite(const std::vector<model::Job>& plan) {
    std::map<std::string, std::string> tests;
    std::optional<SuiteFiles> suite;
    look({model::kTestFiles}, [&] {
      if (settings_.agent) return part(files_.of(settings_.agent->script));
      part(files_.of_named(settings_.suite, suite.emplace(settings_.suite).tests()));
      for (const auto& job : plan) {
        if (tests.contains(job.key.file)) continue;
        if (const auto closure = suite->closure_of(job.key.file))
          tests[job.key.file] = files_.of_named(settings_.suite, *closure);
      }
    });
    if (!suite) return tests;
    look({"suite's other files"}, [&] {
      part(files_.of_named(settings_.suite, suite->support()));
      // GDB's suite reaches out of its directory for these.
      for (const char* outside : {"../contrib", "../features", "../nat", "../../include"})
        part(files_.of_tree(settings_.suite / outside));
      part(files_.of(settings_.suite / "../tsan-suppressions.txt"));
    });
    look({.name = "suite's top files", .scope = Scope::machine},
         [&] { part(files_.of_named(settings_.suite, suite->loose())); });
    return tests;
  }

  void survey_tools() {
    survey_debugger();
    for (const auto& toolchain : settings_.toolchains) survey_toolchain(toolchain);
    look({"HIP compiler"}, [&] {
      if (settings_.hip_compiler.empty()) return;
      part(without_place(settings_.hip_compiler));
      if (const auto program = host::program_of(settings_.hip_compiler, variables_))
        part(of_programs({*program}));
    });
    look({"binutils"}, [&] {
      part(of_programs(
          {"as", "ld", "ld.gold", "ld.lld", "objcopy", "objdump", "readelf", "nm", "strip", "dwz"}));
    });
    look({"DejaGnu"}, [&] { survey_dejagnu(); });
    look({.name = "dejaroc's glue", .scope = Scope::machine},
         [&] { part(files_.of_tree(sys::data_directory() / "harness/dejagnu")); });
  }

  // Their own text is among the other facts, but a program that they put in the debugger's place is not.
  void survey_boards(const std::vector<model::Job>& plan) {
    static const RE2 swap(R"((?m)^[^#\n]*\bset\s+(?:::)?GDB(?:SERVER)?\s)", RE2::Latin1);
    const fs::path init = setting("DEJAGNU");
    std::set<fs::path> files = {init, setting("HOME") / ".dejagnurc"};
    for (const auto& job : plan) {
      const std::string name = fmt::format("boards/{}.exp", sys::split(job.key.board, '/')[0]);
      files.insert({settings_.suite / name, init.parent_path() / name});
    }
    look({"debugger that a board names"}, [&] {
      for (const auto& file : files) {
        if (RE2::PartialMatch(sys::read_if_there(file), swap))
          sys::fail("{} sets a debugger of its own", file);
      }
    });
  }

  void survey_rocm() {
    const fs::path& root = settings_.rocm;
    look({"ROCm programs"}, [&] {
      if (root.empty()) return;
      for (const char* directory : {"bin", "llvm/bin", "lib/llvm/bin"})
        part(files_.of_installed(root / directory, {"*"}));
    });
    look({"ROCm runtime"}, [&] {
      if (root.empty()) return;
      part(files_.of_installed(root / "lib", {"libamd*.so*", "libhsa*.so*", "libhiprtc*.so*", "librocm-*.so*",
                                              "librocprofiler-register.so*"}));
      part(files_.of_installed(root / "amdgcn/bitcode", {"*"}));
      part(files_.of_tree(root / "include/hip"));
    });
  }

  void survey_settings() {
    look({"files that flags name"}, [&] {
      add_named_files(settings_.runtest_args);
      add_named_files({settings_.cflags});
      if (!files_under(settings_.suppressions).empty()) part(files_.of_tree(settings_.suppressions));
    });
    const std::string command =
        settings_.timeout > 0 ? fmt::format("{} s", settings_.timeout) : "the suite's";
    facts_.push_back(
        {"timeouts", fmt::format("{} for a command, {} s for a file", command, settings_.file_timeout)});
    look({.name = "files that variables name", .scope = Scope::machine}, [&] {
      for (const char* name :
           {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "PYTHONPATH", "LIBRARY_PATH"}) {
        const std::string path = setting(name);
        for (const fs::path directory : sys::split(path, ':')) {
          if (!directory.is_absolute()) continue;
          part(name == std::string_view("LIBRARY_PATH") ? files_.of_installed(directory, {"*"})
                                                        : files_.of_tree(directory));
        }
      }
    });
    survey_variables("other variables", Scope::tested);
    survey_variables("local variables", Scope::machine);
  }

 private:
  fs::path setting(const char* name) const { return variables_.contains(name) ? variables_.at(name) : ""; }

  void part(const std::string& digest) { parts_.push_back(digest); }

  // Makes one fact of the parts that `find` adds. If that throws, the parts so far still tell two runs apart.
  template <typename Find>
  void look(Fact fact, Find find) {
    parts_.clear();
    try {
      find();
    } catch (const std::exception& error) {
      fact.doubt = error.what();
    }
    if (!parts_.empty()) fact.digest = sys::hash(sys::join(parts_, "\n"));
    fact.value = fact.doubt.empty() ? fact.digest.substr(0, 12) : "unknown";
    facts_.push_back(std::move(fact));
  }

  std::string of_programs(const sys::Strings& programs) {
    return files_.of_all(with_libraries(programs, variables_));
  }

  void survey_debugger() {
    const fs::path& debugger = settings_.debugger;
    std::string program;
    look({"debugger files"}, [&] {
      const fs::path named = fs::canonical(debugger);
      const fs::path beside = named.parent_path();
      // The run has this file's hash as a fact of its own. It is read here so that a later change is seen.
      files_.of(named);
      part(files_.of_tree(beside / "data-directory"));
      part(of_programs({debugger.native() + "server", beside / "gdbserver", beside / "../gdbserver/gdbserver",
                        beside / "gcore", beside / "gstack"}));
      part(files_.of_all(scripts_behind(debugger, variables_)));
      DebuggerFiles loaded = debugger_files(debugger, variables_);
      if (loaded.program != named) program = loaded.program;
      loaded.files.erase(named);
      part(files_.of_all(loaded.files));
      part(files_.of_tree(loaded.data_directory));
    });
    facts_.push_back({.name = "debugger behind the wrapper", .value = program, .scope = Scope::context});
  }

  void survey_toolchain(const model::Toolchain& toolchain) {
    const sys::Strings commands = {toolchain.cc, toolchain.cxx, toolchain.fortran};
    sys::Strings bare;
    std::ranges::transform(commands, std::back_inserter(bare), without_place);
    facts_.push_back(
        {.name = "compiler commands", .value = sys::join(bare, ", "), .toolchain = toolchain.name});
    look({.name = "compiler files", .toolchain = toolchain.name}, [&] {
      const ToolchainFiles found = toolchain_files(toolchain, variables_);
      part(files_.of_all(found.files));
      for (const auto& command : commands) {
        const sys::Strings words = sys::shell_words(command);
        if (!words.empty()) add_named_files({words.begin() + 1, words.end()});
      }
      if (!found.silent_compiler.empty())
        sys::fail("the compiler {} does not say which programs it runs", found.silent_compiler);
    });
  }

  void survey_dejagnu() {
    const fs::path init = setting("DEJAGNU");
    const std::array init_files = {init, setting("HOME") / ".dejagnurc"};
    for (const fs::path& file : init_files) part(files_.of(file));
    if (!init.empty()) part(files_.of_tree(init.parent_path() / "boards"));
    const auto dejagnu = dejagnu::find_installation(variables_);
    if (dejagnu.library.empty()) {
      part(of_programs({dejagnu.runtest}));
      sys::fail("{} is a wrapper, and what it starts is unknown", dejagnu.runtest);
    }
    part(files_.of_tree(dejagnu.library));
    part(of_programs({dejagnu.expect}));
    for (const fs::path& file : init_files) {
      const std::string text = sys::read_if_there(file);
      const auto sourcing = dejagnu::scan_sourcing(text);
      if (sourcing.unknown || !sourcing.sourced.empty() || sys::contains(text, "boards_dir"))
        sys::fail("{} brings in other files", file);
    }
  }

  // An argument such as GDBSERVER=PATH, GO_FOR_TARGET=NAME or -IPATH names a program, a file or a directory.
  void add_named_files(const sys::Strings& arguments) {
    for (const auto& argument : arguments) {
      for (const auto word : sys::split(argument, ' ')) {
        const size_t equals = word.find('=');
        const std::string value(equals == std::string_view::npos ? "" : word.substr(equals + 1));
        if (sys::find_program(value, variables_)) {
          part(of_programs({value}));
        } else if (sys::contains(word, "/")) {
          const fs::path path = word.substr(word.find('/'));
          part(fs::is_directory(path) ? files_.of_tree(path) : files_.of(path));
        }
      }
    }
  }

  // Those whose values a run may not record are shown by name, and have one digest together.
  void survey_variables(const char* name, Scope scope) {
    const sys::Variables given = host::attempt_variables(settings_);
    const sys::Variables recorded = host::recordable_variables(given);
    sys::Strings names;
    std::string listing;
    for (const auto& [key, value] : given) {
      if (model::scope_of_variable(key) != scope || recorded.contains(key)) continue;
      names.push_back(key);
      listing += fmt::format("{}={}{}", key, value, '\0');
    }
    facts_.push_back({name, sys::join(names, ", "), sys::hash(listing), scope});
  }

  const model::Settings& settings_;
  sys::Variables variables_;
  FileHashes& files_;
  model::Facts& facts_;
  sys::Strings parts_;
};

}  // namespace

Survey::Survey(const model::Settings& settings, const std::vector<model::Job>& plan,
               const fs::path& scratch) {
  Surveyor surveyor(settings, scratch, files_, facts_);
  // The suite comes first: it is what people edit while a run is under way.
  tests_ = surveyor.survey_suite(plan);
  if (settings.is_dejagnu()) surveyor.survey_tools();
  surveyor.survey_boards(plan);
  surveyor.survey_rocm();
  surveyor.survey_settings();
  std::ranges::move(machine_facts(settings, files_), std::back_inserter(facts_));
}

std::optional<std::string> Survey::digest_of_test(const std::string& file) const {
  const auto found = tests_.find(file);
  return found == tests_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace subject
