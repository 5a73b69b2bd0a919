#include "dejagnu/gpu_use.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>
#include <vector>

#include "sys/files.h"

namespace dejagnu {
namespace {

using model::GpuLocking;
using model::GpuNeed;
using Procs = GpuUseReader::Procs;
using Paths = std::vector<fs::path>;

constexpr std::string_view kLockProc = "with_rocm_gpu_lock";

std::set<std::string> matches_in(const std::string& text, const RE2& pattern) {
  std::set<std::string> found;
  re2::StringPiece rest(text);
  for (std::string match; RE2::FindAndConsume(&rest, pattern, &match);) found.insert(match);
  return found;
}

std::set<std::string> words_in(const std::string& tcl) {
  static const RE2 word(R"((\w+(?:::\w+)*))", RE2::Latin1);
  return matches_in(tcl, word);
}

std::string read_tcl(const fs::path& file) {
  const std::string text = sys::read_if_there(file);
  std::string code;
  for (const auto line : sys::lines(text)) {
    if (!sys::trim(line).starts_with('#') || sys::trim(line).starts_with("#include"))
      code.append(line) += '\n';
  }
  return code;
}

std::string read_source(const fs::path& file) {
  static const RE2 comment(R"re(("(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*(?s:.*?)\*/)re", RE2::Latin1);
  std::string text = sys::read_if_there(file);
  RE2::GlobalReplace(&text, comment, R"(\1)");
  return text;
}

// A proc is taken to last until a brace in the first column, or until the next one begins.
void add_procs(const std::string& tcl, Procs& procs) {
  static const RE2 start(R"(^\s*(proc|proc_with_prefix|gdb_caching_proc)\s+(?:::)?([\w:]+)(.*))",
                         RE2::Latin1);
  GpuUseReader::Proc* open = nullptr;
  std::string kind;
  std::string name;
  std::string rest;
  for (const auto line : sys::lines(tcl)) {
    if (sys::contains(line, "proc") &&
        RE2::PartialMatch({line.data(), line.size()}, start, &kind, &name, &rest)) {
      open = &(procs[name] = {rest + "\n", kind == "gdb_caching_proc"});
    } else if (sys::trim(line) == "}" && line.starts_with('}')) {
      open = nullptr;
    } else if (open != nullptr) {
      open->body.append(line) += '\n';
    }
  }
}

// A name may begin with Tcl variables, so each of its tails is tried in each place.
void add_named(const std::string& name, const Paths& places, Paths& found) {
  std::error_code absent;
  for (size_t start = 0; start < name.size(); start = std::min(name.find('/', start), name.size()) + 1) {
    for (const auto& place : places) {
      const fs::path path = (place / name.substr(start)).lexically_normal();
      if (!fs::is_regular_file(path, absent)) continue;
      if (!sys::has(found, path)) found.push_back(path);
      return;
    }
  }
}

// The Tcl of a test, without comments.
struct Script {
  Script(const fs::path& suite, const fs::path& file) {
    static const RE2 tcl_file(R"(([\w./+-]+\.(?:exp|in|tcl|inc))\b)", RE2::Latin1);
    const fs::path lib = (suite / "lib").lexically_normal();
    Paths files = {file.lexically_normal()};
    for (size_t i = 0; i < files.size(); ++i) {
      const std::string text = read_tcl(files[i]);
      add_procs(text, procs);
      const bool is_library = files[i].parent_path() == lib;
      if (!is_library) own += text;
      for (const auto& name : matches_in(text, tcl_file)) {
        // What every test calls says nothing about this one.
        if (name != "gdb.exp")
          add_named(name, is_library ? Paths{lib} : Paths{lib, files[i].parent_path(), suite}, files);
      }
    }
  }

  // The bodies of the procs that it calls, directly or not.
  std::string called(bool with_probes) const {
    std::string bodies;
    std::set<std::string> seen;
    for (std::set<std::string> next = words_in(own); !next.empty();) {
      const auto proc = procs.find(next.extract(next.begin()).value());
      if (proc == procs.end() || (proc->second.is_probe && !with_probes) || proc->first == kLockProc ||
          !seen.insert(proc->first).second)
        continue;
      bodies += proc->second.body;
      next.merge(words_in(proc->second.body));
    }
    return bodies;
  }

  // The file, and those that it sources from outside lib/.
  std::string own;
  // Those, and those of the libraries that it loads.
  Procs procs;
};

// Those that it names, and those that standard_testfile would name after it.
Paths sources_of(const fs::path& suite, const fs::path& file, const std::string& tcl) {
  static const RE2 source(R"(([\w./+-]+\.(?:c|cc|cpp|cxx|hip|cu|[fF]90|h|hpp))\b)", RE2::Latin1);
  Paths sources;
  for (const auto& name : matches_in(tcl, source))
    add_named(name, {file.parent_path(), suite / "lib", suite}, sources);
  std::error_code absent;
  for (const fs::path& other : fs::directory_iterator(file.parent_path(), absent)) {
    const std::string name = other.filename();
    if (name.starts_with(file.stem().native()) && RE2::FullMatch(name, source) &&
        (other.stem() == file.stem() || !fs::exists(fs::path(other).replace_extension(".exp"), absent)))
      add_named(name, {file.parent_path()}, sources);
  }
  return sources;
}

bool reaches_other_devices(const std::string& code) {
  static const RE2 call(R"((?:(?:hip|cuda)SetDevice|omp_set_default_device)\s*\(\s*[^0\s]|)"
                        R"((?:hip|cuda)\w*(?:Peer|MultiDevice)\w*\s*\()",
                        RE2::Latin1);
  return RE2::PartialMatch(code, call);
}

// Shared code does this just to see whether there is a device, so it tells only in a test's own.
bool counts_devices(const std::string& code) {
  static const RE2 count(R"((?:(?:hip|cuda)GetDeviceCount|omp_get_num_devices|hsa_iterate_agents)\s*\(|)"
                         R"(llength\s+\[(?:find_amdgpu_devices|hcc_amdgpu_targets))",
                         RE2::Latin1);
  return RE2::PartialMatch(code, count);
}

// That undoes the pinning, unless it hides them all.
bool sets_visible_devices(const std::string& code) {
  static const RE2 change(R"(_VISIBLE_DEVICES=[\w$%\[]|unset\w*[^;\n]{1,30}_VISIBLE_DEVICES|)"
                          R"(\bset ?(?:::)?env\w*\W+\w+_VISIBLE_DEVICES[")]?[, ] *"?[\w$%\[])",
                          RE2::Latin1);
  return RE2::PartialMatch(code, change);
}

bool uses_all_devices(const fs::path& suite, const fs::path& file, const Script& script) {
  static const RE2 telling_name("(?i)multi[-_](?:gpu|grid|device)");
  static const RE2 include(R"(#\s*include\s*["<]([^">\n]+))", RE2::Latin1);
  const std::string tcl = script.own + script.called(/*with_probes=*/true);
  if (RE2::PartialMatch(file.filename().native(), telling_name) || reaches_other_devices(tcl) ||
      counts_devices(script.own) || sets_visible_devices(script.own))
    return true;
  Paths sources = sources_of(suite, file, tcl);
  for (const auto& name : matches_in(tcl, include))
    add_named(name, {file.parent_path(), suite / "lib"}, sources);
  for (size_t i = 0; i < sources.size(); ++i) {
    const std::string code = read_source(sources[i]);
    const bool is_shared = sys::has(Paths{".h", ".hpp"}, sources[i].extension()) &&
                           !sources[i].filename().native().starts_with(file.stem().native());
    if (reaches_other_devices(code) || sets_visible_devices(code) || (!is_shared && counts_devices(code)))
      return true;
    for (const auto& name : matches_in(code, include))
      add_named(name, {sources[i].parent_path(), suite / "lib"}, sources);
  }
  return false;
}

bool is_about_locks(const std::string& proc) {
  static const RE2 word("(?:^|_|:)(?:lock|pool|slot)");
  return RE2::PartialMatch(proc, word);
}

// Whether the code asks for the lock that harness/dejagnu/locks.exp hands to the runner, and for no other.
bool takes_known_lock(const std::string& code, const Procs& procs) {
  static const RE2 request(
      R"(\b(with_lock|lock_file_acquire)\s[^\n]*(?:gpu_lock_filename|gpu-parallel\.lock))", RE2::Latin1);
  std::string way;
  if (!RE2::PartialMatch(code, request, &way) || !procs.contains("lock_file_acquire") ||
      !procs.contains(way) || (way == "with_lock" && !sys::contains(procs.at(way).body, "lock_file_acquire")))
    return false;
  return std::ranges::none_of(words_in(code), [&](const std::string& word) {
    return procs.contains(word) && is_about_locks(word) &&
           !sys::has(sys::Strings{"with_lock", "lock_file_acquire", "lock_file_release", "lock_dir"}, word);
  });
}

GpuLocking locking_of(const Script& script, const Procs& library) {
  Procs procs = script.procs;
  procs.insert(library.begin(), library.end());
  // A probe's lock does not cover the test.
  const std::string code = script.own + script.called(/*with_probes=*/false);
  const auto wrapper = procs.find(kLockProc);
  if (wrapper != procs.end() && sys::contains(code, kLockProc))
    return takes_known_lock(wrapper->second.body, procs) ? GpuLocking::known : GpuLocking::unknown;
  if (takes_known_lock(code, procs)) return GpuLocking::known;
  return wrapper == procs.end() ? GpuLocking::unknown : GpuLocking::none;
}

}  // namespace

bool is_gpu_board(const std::string& board) { return sys::split(board, '/')[0] == "hip"; }

GpuUse GpuUseReader::use_of(const std::string& file, const std::string& board) {
  const GpuUse usual{is_gpu_board(board) ? GpuNeed::throughout : GpuNeed::none};
  if (!file.starts_with("gdb.rocm/")) return usual;
  const std::string text = sys::read_if_there(suite_ / file);
  if (sys::contains(text, "# dejaroc: host-only")) return usual;
  const Script script(suite_, suite_ / file);
  const bool all =
      sys::contains(text, "# dejaroc: all-gpus") || uses_all_devices(suite_, suite_ / file, script);
  if (is_gpu_board(board)) return all ? GpuUse{GpuNeed::all, GpuLocking::unknown} : usual;
  return {all ? GpuNeed::all : GpuNeed::one, locking_of(script, library())};
}

const Procs& GpuUseReader::library() {
  if (library_) return *library_;
  library_.emplace();
  std::error_code absent;
  for (const fs::path& file : fs::directory_iterator(suite_ / "lib", absent)) {
    if (file.extension() == ".exp") add_procs(read_tcl(file), *library_);
  }
  std::erase_if(*library_, [](const auto& proc) { return !is_about_locks(proc.first); });
  return *library_;
}

}  // namespace dejagnu
