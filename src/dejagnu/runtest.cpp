#include "dejagnu/runtest.h"

#include <fmt/ranges.h>

#include "sys/machine.h"

namespace dejagnu {

Installation find_installation(const sys::Variables& variables) {
  const auto runtest = sys::find_program("runtest", variables);
  if (!runtest) sys::fail("runtest is not on PATH; install DejaGnu (the package dejagnu)");
  const std::string script = sys::read_if_there(*runtest, 65536);
  if (!sys::contains(script, R"(exec "$expectbin" $debug -- "$runpath"/runtest.exp)"))
    return {.runtest = *runtest};

  // The stock script spends a dozen processes on finding these two, for every file.
  const auto setting = [&](const char* name) { return variables.contains(name) ? variables.at(name) : ""; };
  const fs::path bin = runtest->parent_path();
  auto expect =
      sys::find_program(setting("EXPECT").empty() ? bin / "expect" : fs::path(setting("EXPECT")), variables);
  if (!expect) expect = sys::find_program("expect", variables);
  if (!expect) sys::fail("expect is not on PATH; install it (the package expect)");
  for (const fs::path& library :
       {fs::path(setting("DEJAGNULIBS")), bin / "../share/dejagnu", bin / "../../share/dejagnu", bin,
        fs::path("/usr/share/dejagnu"), fs::path("/usr/local/share/dejagnu")}) {
    if (!library.empty() && fs::exists(library / "runtest.exp")) {
      return {*runtest, *expect, fs::absolute(library).lexically_normal()};
    }
  }
  return {.runtest = *runtest};
}

std::optional<fs::path> gdbserver_beside(const fs::path& debugger) {
  const fs::path beside = fs::weakly_canonical(debugger).parent_path();
  for (const fs::path& server :
       {fs::path(debugger.native() + "server"), beside / "gdbserver", beside / "../gdbserver/gdbserver"}) {
    if (auto found = sys::find_program(server, {})) return found;
  }
  return std::nullopt;
}

bool is_written_for_hipcc(const fs::path& suite) {
  const std::string library = sys::read_if_there(suite / "lib/future.exp");
  return sys::contains(library, "HIPCC_FOR_TARGET") && !sys::contains(library, "HIP_COMPILER_FOR_TARGET");
}

Runtest::Runtest(const model::Settings& settings, sys::Variables variables, fs::path shared)
    : settings_(settings),
      variables_(std::move(variables)),
      shared_(std::move(shared)),
      suite_(settings.suite) {
  // DejaGnu finds a suite's library only in a directory of this name.
  if (suite_.filename() != "testsuite" || !sys::is_plain_word(suite_.native())) {
    suite_ = shared_ / "testsuite";
    fs::create_directory_symlink(settings.suite, suite_);
  }
  sys::make_directories(shared_ / "locks");
  prepare_pdtrace();

  Installation dejagnu = find_installation(variables_);
  if (settings.check_type != model::CheckType::check) {
    const fs::path wrapper = shared_ / "expect";
    sys::write_file(
        wrapper, fmt::format("#!/bin/sh\nLD_PRELOAD={} exec {} \"$@\"\n", build_read_shim(),
                             sys::shell_quote(dejagnu.expect.empty() ? "expect" : dejagnu.expect.native())));
    fs::permissions(wrapper, fs::perms::owner_all);
    added_variables_["EXPECT"] = dejagnu.expect = wrapper;
    added_variables_[settings.check_type == model::CheckType::read1 ? "READ1" : "READMORE"] = "1";
  }
  if (dejagnu.library.empty()) {
    start_.push_back(dejagnu.runtest);
  } else {
    start_.insert(start_.end(), {dejagnu.expect, "--", safe_path(dejagnu.library / "runtest.exp")});
  }
  added_variables_["srcdir"] = suite_;

  site_ = fmt::format("set tool gdb\nset srcdir {}\nset enable_libctf yes\n", suite_);
  if (const std::string triplet = guess_triplet(dejagnu.library); !triplet.empty()) {
    for (const char* name : {"host_triplet", "build_triplet", "target_triplet", "target_alias"}) {
      site_ += fmt::format("set {} {}\n", name, triplet);
    }
  }
  site_ += fs::exists(suite_ / "lib/append_gdb_boards_dir.exp")
               ? "source $srcdir/lib/append_gdb_boards_dir.exp\n"
               : "lappend boards_dir $srcdir/boards\n";
  site_ += sys::read_file(sys::data_directory() / "harness/dejagnu/fence.exp");
  site_ += fmt::format("source {}\n", safe_path(sys::data_directory() / "harness/dejagnu/glue.exp"));

  sys::Strings common = {fmt::format("GDB={}", safe_path(settings.debugger)),
                         fmt::format("GDB_LOCK_DIR={}/locks", shared_)};
  // The suite and its boards look for these beside a build tree.
  const fs::path beside = fs::weakly_canonical(settings.debugger).parent_path();
  if (const auto server = gdbserver_beside(settings.debugger))
    common.push_back(fmt::format("GDBSERVER={}", safe_path(*server)));
  if (fs::is_directory(beside / "data-directory")) {
    common.push_back(fmt::format("GDB_DATA_DIRECTORY={}", safe_path(beside / "data-directory")));
  }
  if (!settings.hip_compiler.empty()) {
    common.insert(common.end(), {"HIP_COMPILER_FOR_TARGET=" + safe_command(settings.hip_compiler),
                                 "HIPCC_FOR_TARGET=" + as_hipcc(settings.hip_compiler)});
  }
  if (!settings.cflags.empty()) common.push_back("CFLAGS_FOR_TARGET=" + settings.cflags);
  for (const auto& toolchain : settings.toolchains) {
    const std::string fortran = safe_command(toolchain.fortran);
    auto& args = toolchain_args_[toolchain.name] = common;
    args.insert(args.end(), {"CC_FOR_TARGET=" + safe_command(toolchain.cc),
                             "CXX_FOR_TARGET=" + safe_command(toolchain.cxx), "F77_FOR_TARGET=" + fortran,
                             "F90_FOR_TARGET=" + fortran});
  }
}

sys::Command Runtest::prepare(const model::JobKey& job, const fs::path& scratch,
                              const AttemptOptions& options) const {
  std::string site = fmt::format("{}set ::dejaroc::first_port {}\nset ::dejaroc::port_count {}\n", site_,
                                 options.ports.first, options.ports.count);
  if (options.timeout > 0) site += fmt::format("set gdb_test_timeout {}\n", options.timeout);
  if (options.expects_skip) site += "set ::dejaroc::expects_skip 1\n";
  // As bytes, so that no character of a path means anything to Tcl.
  for (const auto& word : options.before_compiler) {
    site +=
        fmt::format("lappend ::dejaroc::before_compiler [encoding convertfrom [binary decode hex {:02x}]]\n",
                    fmt::join(std::vector<unsigned char>(word.begin(), word.end()), ""));
  }
  sys::write_file(scratch / "site.exp", site);
  fs::create_directory_symlink(shared_ / "lib", scratch / "lib");
  sys::Command command{
      .argv = start_, .variables = added_variables_, .directory = scratch, .cores = sys::CoreDumps::on};
  auto& argv = command.argv;
  argv.insert(argv.end(), {"GDB_PARALLEL=yes", fmt::format("--outdir={}", scratch), job.file});
  if (job.board != "unix") argv.push_back("--target_board=" + job.board);
  const auto& toolchain = toolchain_args_.at(job.toolchain);
  argv.insert(argv.end(), toolchain.begin(), toolchain.end());
  argv.insert(argv.end(), settings_.runtest_args.begin(), settings_.runtest_args.end());
  command.variables["rootme"] = scratch;
  return command;
}

std::vector<Mask> Runtest::masks(const fs::path& scratch) const {
  return {{scratch, "<attempt>"},
          {scratch.parent_path().parent_path(), "<run>"},
          {suite_, "<suite>"},
          {settings_.suite, "<suite>"},
          {shared_, "<run>"}};
}

// Links the directory and not the file, so that a wrapper script still finds what lies beside it.
fs::path Runtest::safe_path(const fs::path& path) {
  if (sys::is_plain_word(path.native())) return path;
  const fs::path link = shared_ / fmt::format("link{}", ++links_);
  if (!sys::is_plain_word(path.filename().native())) {
    fs::create_symlink(path, link);
    return link;
  }
  fs::create_directory_symlink(path.parent_path(), link);
  return link / path.filename();
}

std::string Runtest::safe_command(const std::string& command) {
  sys::Strings words = sys::shell_words(command);
  const auto program = words.empty() ? std::nullopt : sys::find_program(words[0], variables_);
  if (program && !sys::is_plain_word(program->native())) words[0] = safe_path(*program);
  return sys::join(words, " ");
}

std::string Runtest::as_hipcc(const std::string& command) {
  const bool is_clang = std::ranges::any_of(sys::shell_words(command), [](const std::string& word) {
    return !word.starts_with('-') && sys::contains(fs::path(word).filename().native(), "clang");
  });
  if (!is_clang) return safe_command(command);
  return fmt::format("/bin/sh {} {}", safe_path(sys::data_directory() / "harness/dejagnu/clang-as-hipcc"),
                     safe_command(command));
}

// Left to DejaGnu, this costs every file a run of config.guess.
std::string Runtest::guess_triplet(const fs::path& library) const {
  // Above any other suite than a source tree's lie strangers' files.
  const bool in_source_tree = fs::weakly_canonical(suite_).parent_path().filename() == "gdb";
  for (const fs::path& directory : {in_source_tree ? suite_ / "../.." : fs::path(), library,
                                    library / "libexec", fs::path("/usr/share/misc")}) {
    if (!directory.is_absolute() || !fs::exists(directory / "config.guess")) continue;
    const auto guess = sys::capture(
        {.argv = {"sh", directory / "config.guess"}, .variables = variables_, .directory = shared_}, 60);
    if (guess.ok() && sys::is_plain_word(sys::trim(guess.text))) return std::string(sys::trim(guess.text));
  }
  return {};
}

// The suite's configure makes lib/pdtrace by filling in the names of four binutils programs.
void Runtest::prepare_pdtrace() const {
  sys::make_directories(shared_ / "lib");
  std::string script = sys::read_if_there(suite_ / "lib/pdtrace.in");
  if (script.empty()) return;
  for (const auto& [key, program] :
       {std::pair{"NM", "nm"}, {"READELF", "readelf"}, {"GAS", "as"}, {"STRIP", "strip"}}) {
    script = sys::replace_all(script, fmt::format("@{}_TRANSFORM_NAME@", key), program);
  }
  sys::write_file(shared_ / "lib/pdtrace", script);
  fs::permissions(shared_ / "lib/pdtrace", fs::perms::owner_all);
}

fs::path Runtest::build_read_shim() const {
  const auto type = name_of(settings_.check_type);
  const fs::path source = fs::exists(suite_ / "lib/read1.c")
                              ? suite_ / "lib/read1.c"
                              : sys::data_directory() / "harness/dejagnu/reads.c";
  fs::path shim = shared_ / "read1.so";
  const std::string compiler =
      sys::find_program("cc", variables_) ? "cc" : sys::shell_words(settings_.toolchains.at(0).cc).at(0);
  sys::Strings argv = {compiler, "-shared", "-fPIC", "-o", shim, source, "-ldl"};
  if (settings_.check_type == model::CheckType::readmore) argv.emplace_back("-DREADMORE");
  const auto built = sys::capture({.argv = argv, .variables = variables_}, 120);
  if (!built.ok()) sys::fail("cannot build {} for {}: {} {}", source, type, compiler, built.complaint());
  return shim;
}

}  // namespace dejagnu
