#include "cache/footprint.h"

#include <array>

#include "sys/files.h"

namespace cache {
namespace {

using Kind = FileState::Kind;

// These ask the processor, the clock or chance, and no file shows that.
constexpr std::array kUnsteadyWords = {"*-m*=native*",    "-xHost",   "-g[bc]tf*",         "*.[gp]ch",
                                       "-flto",           "-flto=*",  "*--build-id=uuid*", "--coverage",
                                       "-ftest-coverage", "-ftime-*", "c*-header",         "--output-pch*"};
constexpr std::array kHarmlessDevices = {"/dev/null", "/dev/zero", "/dev/tty", "/dev/urandom", "/dev/random"};
// Any other program, such as the shell of a wrapper, may do anything with the product's name.
constexpr std::array kToolchainPrograms = {
    "cc",  "c++",     "*gcc",     "*gcc-[0-9]*", "*g++", "*g++-[0-9]*", "*clang", "clang-[0-9]*",
    "cc1", "cc1plus", "collect2", "as",          "*-as", "ld",          "*-ld",   "ld.*"};
// Shorter names may stand in a product by chance.
constexpr size_t kShortestTemporary = 8;

bool is_about_own_process(const std::string& path) {
  if (path.starts_with("/dev/"))
    return sys::has(kHarmlessDevices, path) || path.starts_with("/dev/fd/") || path.starts_with("/dev/std");
  return path.starts_with("/proc/") && !sys::contains(path, "/cwd/") && !sys::contains(path, "/root/") &&
         (path.starts_with("/proc/self") || path.starts_with("/proc/thread-self") ||
          sys::glob_matches("/proc/[0-9]*", path));
}

// ".." stays, since it may follow a link.
std::string tidy(std::string path) {
  for (const std::string_view idle : {"//", "/./"}) {
    for (size_t at = 0; (at = path.find(idle, at)) != std::string::npos;) path.erase(at, idle.size() - 1);
  }
  return path;
}

bool mentions(const Entry& entry, std::string_view text) {
  return sys::contains(entry.messages, text) || std::ranges::any_of(entry.outputs, [&](const auto& output) {
           return sys::contains(output.bytes, text);
         });
}

}  // namespace

Footprint::Trace* Footprint::note(const std::string& path, Depth depth) {
  if (is_about_own_process(path)) return nullptr;
  const auto [found, is_new] = traces_.try_emplace(tidy(path));
  Trace& trace = found->second;
  // mkdir -p changes nothing in a directory that is there.
  const bool is_own = trace.changed && trace.before.kind != Kind::directory;
  if (!is_new && (is_own || depth <= trace.depth)) return &trace;
  trace = {depth, states_.of(path, depth), trace.changed};
  if (depth == Depth::contents && trace.before.kind == Kind::other) doubt("it opened " + path);
  if (trace.before.tells_time) doubt(path + " asks for the time");
  return &trace;
}

void Footprint::see(const std::string& path, Depth depth) { note(path, depth); }

void Footprint::change(const std::string& path, Depth depth) {
  if (Trace* trace = note(path, depth)) trace->changed = true;
}

void Footprint::start(const sys::Strings& argv) {
  const std::string name = fs::path(argv.at(0)).filename();
  ran_stranger_ = ran_stranger_ || !sys::any_glob_matches(kToolchainPrograms, name);
  if (name == "date") doubt("it asked for the time");
  for (const auto& word : argv) {
    if (tells_time(word) || sys::any_glob_matches(kUnsteadyWords, word)) doubt("it used " + word);
  }
}

void Footprint::doubt(std::string reason) {
  if (doubt_.empty()) doubt_ = std::move(reason);
}

bool Footprint::is_input(const std::string& path, const Trace& trace, Entry& entry,
                         sys::Strings& temporaries) {
  const FileState& before = trace.before;
  if (!trace.changed && (trace.depth == Depth::kind || before.kind != Kind::file)) return true;
  const FileState after = states_.of(path, Depth::kind);
  if (!trace.changed) {
    if (after.stamp != before.stamp) doubt(path + " changed meanwhile");
    return true;
  }
  if (before.text.empty() && after.text.empty()) {
    temporaries.push_back(fs::path(path).filename());
    return false;
  }
  // As after mkdir -p.
  if (before.kind == Kind::directory && after.kind == Kind::directory) return true;
  const bool is_new_file = after.kind == Kind::file && !after.is_link && !before.is_link &&
                           before.kind <= Kind::file && after.stamp != before.stamp;
  if (!is_new_file || !build_.is_in_tree(path)) {
    doubt("it changed " + path);
  } else if ((output_bytes_ += fs::file_size(path)) > kLargestEntry) {
    doubt("its products are too large");
  } else {
    entry.outputs.push_back({path_in_entry(build_, path),
                             static_cast<unsigned>(fs::status(path).permissions()), sys::read_file(path)});
  }
  return true;
}

Entry Footprint::conclude(std::string messages) {
  Entry entry{.messages = std::move(messages)};
  sys::Strings temporaries;
  for (const auto& [path, trace] : traces_) {
    if (!is_input(path, trace, entry, temporaries)) continue;
    const bool has_stamp = trace.depth == Depth::contents && trace.before.is_settled;
    entry.inputs.push_back(
        {path_in_entry(build_, path), trace.depth, trace.before.text, has_stamp ? trace.before.stamp : ""});
  }
  // The product comes first, whatever its name.
  std::ranges::sort(entry.outputs, {}, &Entry::Output::path);
  for (const auto& [name, value] : build_.variables) {
    if (sys::contains(value, "=native")) doubt(name + " asks for this processor");
  }
  if (entry.outputs.empty()) doubt("it made no file");
  for (const auto& name : temporaries) {
    if (name.size() >= kShortestTemporary && mentions(entry, name))
      doubt("its product names a temporary file");
  }
  return entry;
}

bool Footprint::generalise(Entry& entry) const {
  if (build_.is_trial) return true;
  const fs::path product = build_.product();
  if (ran_stranger_ || entry.outputs.size() != 1 || !entry.outputs[0].path.empty() ||
      !entry.messages.empty() || mentions(entry, product.filename().native() + '\0') ||
      (!asks_for_debug_information(build_) && mentions(entry, build_.tree.native())))
    return false;
  // The compiler looks at the directories above its product, to see that it is none of its inputs.
  const std::string above = path_in_entry(build_, product.parent_path()) + "/";
  std::erase_if(entry.inputs, [&](const Entry::Input& input) {
    return input.state == "directory" && above.starts_with(input.path + "/") && !input.path.starts_with('/');
  });
  return true;
}

}  // namespace cache
