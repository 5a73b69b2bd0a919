#include "model/file_names.h"

#include <algorithm>
#include <iterator>

#include "sys/error.h"

namespace model {
namespace {

std::string normal(const std::string& typed) {
  const fs::path path = fs::path(typed).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

std::string with_ending(const std::string& name) { return name.ends_with(".exp") ? name : name + ".exp"; }

bool is_end_of(const std::string& name, const std::string& path) {
  return ("/" + path).ends_with("/" + name) || ("/" + path).ends_with("/" + with_ending(name));
}

}  // namespace

bool names_file(const std::string& typed, const std::string& file) {
  const std::string name = normal(typed);
  return sys::glob_matches(name, file) || file.starts_with(name + "/") || is_end_of(name, file);
}

sys::Strings files_named(const std::string& typed, const sys::Strings& known) {
  const std::string name = normal(typed);
  const std::string path = with_ending(name);
  sys::Strings files;
  const auto try_rule = [&](auto fits) {
    if (files.empty()) std::ranges::copy_if(known, std::back_inserter(files), fits);
  };
  try_rule([&](const std::string& file) { return file == name || file == path; });
  try_rule([&](const std::string& file) { return names_file(name, file); });
  try_rule([&](const std::string& file) { return path.ends_with("/" + file); });
  return files;
}

void refuse_ambiguous(const std::string& typed, const sys::Strings& files) {
  const std::string name = normal(typed);
  if (std::ranges::count_if(files, [&](const std::string& file) { return is_end_of(name, file); }) > 1)
    sys::fail("\"{}\" fits several files: {}; give its directory too", typed, sys::join(files, ", "));
}

}  // namespace model
