#include "blame/libraries.h"

#include <set>

#include "subject/file_hashes.h"
#include "subject/tool_files.h"
#include "sys/files.h"

namespace blame {
namespace {

Parts part_of(const std::string& name) {
  if (sys::contains(name, "dbgapi")) return kDbgapi;
  if (name.starts_with("libhsa")) return kRocr;
  return name.starts_with("libamdhip") || name.starts_with("libhiprtc") ? kHip : kOtherLibraries;
}

std::set<std::string> names_in_either(const Trees& trees) {
  std::set<std::string> names;
  for (const fs::path& tree : {trees.good, trees.bad}) {
    std::error_code absent;
    if (tree.empty()) continue;
    for (const auto& entry : fs::directory_iterator(tree / "lib", absent))
      names.insert(entry.path().filename());
  }
  return names;
}

}  // namespace

Parts differing_libraries(const Trees& trees) {
  if (trees.good == trees.bad) return 0;
  subject::FileHashes hashes;
  const auto digest = [&](const fs::path& tree, const std::string& name) {
    return tree.empty() || !fs::exists(tree / "lib" / name) ? "" : hashes.of_installed(tree / "lib", {name});
  };
  Parts differing = 0;
  for (const auto& name : names_in_either(trees)) {
    const Parts part = part_of(name);
    if ((differing & part) == 0 && sys::contains(name, ".so") &&
        digest(trees.good, name) != digest(trees.bad, name))
      differing |= part;
  }
  return differing;
}

void link_libraries(const Trees& trees, Parts new_parts, const fs::path& directory) {
  sys::make_directories(directory);
  for (const auto& name : names_in_either(trees)) {
    const fs::path& tree = (new_parts & part_of(name)) != 0 ? trees.bad : trees.good;
    if (!tree.empty() && fs::exists(tree / "lib" / name))
      fs::create_symlink(tree / "lib" / name, directory / name);
  }
}

void require_libraries(const Trees& trees, Parts new_parts, Parts differing, const fs::path& debugger,
                       const sys::Variables& variables) {
  for (const fs::path& file : subject::debugger_files(debugger, variables).files) {
    const Parts part = part_of(file.filename()) & differing;
    const bool is_new = (new_parts & part) != 0;
    const fs::path& wrong = is_new ? trees.good : trees.bad;
    std::error_code absent;
    if (part != 0 && !wrong.empty() && fs::equivalent(file.parent_path(), wrong / "lib", absent))
      sys::fail("the debugger takes {} whatever LD_LIBRARY_PATH says", file);
  }
}

}  // namespace blame
