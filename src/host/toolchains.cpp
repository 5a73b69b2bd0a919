#include "host/toolchains.h"

#include "sys/machine.h"
#include "sys/process.h"

namespace host {
namespace {

constexpr int kNewestLlvm = 40;
constexpr int kOldestLlvm = 11;

// Distributions install LLVM's programs as NAME or as NAME-VERSION. With none there, the first name stands,
// so that the suite skips and does not fall back to another toolchain's compiler.
std::string llvm_program(const sys::Strings& names, const sys::Variables& variables) {
  for (int version = kNewestLlvm + 1; version >= kOldestLlvm; --version) {
    for (const auto& name : names) {
      std::string candidate = version > kNewestLlvm ? name : fmt::format("{}-{}", name, version);
      if (sys::find_program(candidate, variables)) return candidate;
    }
  }
  return names[0];
}

model::Toolchain name_toolchain(const std::string& specification, const sys::Variables& variables) {
  const size_t equals = specification.find('=');
  if (equals == std::string::npos) {
    const std::string name = sys::lower(sys::trim(specification));
    if (name == "gcc" || name == "gnu") return {"gcc", "gcc", "g++", "gfortran"};
    if (name == "llvm" || name == "clang") {
      return {"llvm", llvm_program({"clang"}, variables), llvm_program({"clang++"}, variables),
              llvm_program({"flang", "flang-new", "amdflang"}, variables)};
    }
    sys::fail<sys::UsageError>("unknown toolchain \"{}\"; use gcc, llvm or NAME=CC:CXX:FORTRAN",
                               specification);
  }
  const std::string name = specification.substr(0, equals);
  auto compilers = sys::split(std::string_view(specification).substr(equals + 1), ':');
  if (model::path_component(name) != name || compilers.size() > 3 || sys::trim(compilers[0]).empty()) {
    sys::fail<sys::UsageError>("the toolchain \"{}\" must read NAME=CC[:CXX[:FORTRAN]], with a plain NAME",
                               specification);
  }
  compilers.resize(3);
  const auto compiler = [&](size_t index, const char* placeholder) {
    return sys::trim(compilers[index]).empty() ? placeholder : with_absolute_program(compilers[index]);
  };
  return {name, compiler(0, ""), compiler(1, "a-c++-compiler"), compiler(2, "a-fortran-compiler")};
}

}  // namespace

std::string with_absolute_program(std::string_view command) {
  if (std::error_code error; sys::contains(command, "/") && fs::exists(command, error)) {
    return sys::shell_quote(fs::absolute(command).lexically_normal().native());
  }
  sys::Strings words = sys::shell_words(command);
  if (!words.empty() && sys::contains(words[0], "/")) words[0] = fs::absolute(words[0]).lexically_normal();
  return sys::shell_line(words);
}

std::vector<model::Toolchain> name_toolchains(const sys::Strings& specifications,
                                              const sys::Variables& variables) {
  std::vector<model::Toolchain> toolchains;
  for (const auto& specification : specifications) {
    auto toolchain = name_toolchain(specification, variables);
    if (sys::has(toolchains, toolchain)) continue;
    if (std::ranges::any_of(toolchains, [&](auto& other) { return other.name == toolchain.name; })) {
      sys::fail<sys::UsageError>("two different toolchains are called {}", toolchain.name);
    }
    toolchains.push_back(std::move(toolchain));
  }
  return toolchains;
}

void examine_toolchain(model::Toolchain& toolchain, const sys::Variables& variables) {
  if (!program_of(toolchain.cc, variables)) {
    sys::fail(
        "the C compiler {} of the toolchain {} is not on PATH; install it, or choose others with --toolchain",
        toolchain.cc, toolchain.name);
  }
  sys::Strings argv = sys::shell_words(toolchain.cc);
  argv.emplace_back("--version");
  const auto version = sys::capture({.argv = argv, .variables = variables}, 120);
  if (!version.ok()) sys::fail("the C compiler {} does not start: it {}", toolchain.cc, version.complaint());
  toolchain.version = sys::first_line(version.text);
  toolchain.missing.clear();
  for (const auto& command : {toolchain.cxx, toolchain.fortran}) {
    if (!program_of(command, variables)) toolchain.missing.push_back(command);
  }
}

std::optional<fs::path> program_of(const std::string& command, const sys::Variables& variables) {
  const sys::Strings words = sys::shell_words(command);
  return words.empty() ? std::nullopt : sys::find_program(words[0], variables);
}

sys::Strings gpu_probe_build(const std::vector<model::Gpu>& gpus, const std::string& hip_compiler,
                             const sys::Variables& variables, const fs::path& directory) {
  const bool nvidia = gpus.at(0).vendor == model::Vendor::nvidia;
  const sys::Strings candidates =
      nvidia ? sys::Strings{"nvcc"} : sys::Strings{hip_compiler, "hipcc", "amdclang++"};
  const auto compiler = std::ranges::find_if(
      candidates, [&](const std::string& command) { return program_of(command, variables).has_value(); });
  if (compiler == candidates.end()) return {};
  sys::Strings argv = sys::shell_words(*compiler);
  if (!argv[0].ends_with("hipcc")) argv.insert(argv.end(), {"-x", nvidia ? "cu" : "hip"});
  for (const auto& gpu : gpus) {
    if (gpu.target.empty()) continue;
    const std::string flag = nvidia
                                 ? fmt::format("-gencode=arch=compute_{0},code=sm_{0}", gpu.target.substr(3))
                                 : "--offload-arch=" + gpu.target;
    if (!sys::has(argv, flag)) argv.push_back(flag);
  }
  // hipcc hands its arguments to a shell, so they hold no path.
  sys::write_file(directory / "gpu-probe.cpp",
                  sys::read_file(sys::data_directory() / "harness/gpu/probe.hip"));
  argv.insert(argv.end(), {"gpu-probe.cpp", "-o", "gpu-probe"});
  return argv;
}

}  // namespace host
