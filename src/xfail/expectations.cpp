#include "xfail/expectations.h"

#include <algorithm>

#include "codec/expectation_text.h"
#include "host/rocm_tree.h"
#include "judge/matcher.h"
#include "sys/clock.h"
#include "sys/files.h"
#include "sys/machine.h"
#include "xfail/missing_files.h"

namespace xfail {
namespace {

std::optional<std::string> list_named_by(const std::string& file) {
  return file.starts_with(kListPrefix) ? std::optional(file.substr(kListPrefix.size())) : std::nullopt;
}

}  // namespace

model::ExpectationList read_list_file(const fs::path& path) {
  const std::string text = sys::read_text(path, kLargestListFile);
  if (!sys::trim(text).starts_with('{') && sys::contains(text, "FAIL:")) {
    sys::fail(
        "{0} is not valid JSON, but has result lines; make a list of it with `dejaroc xfail import {0} "
        "--xfail NEW.json`",
        path);
  }
  auto list = codec::decode_expectations(text, path.native(), path.stem());
  judge::validate(list, path.native());
  list.source = path;
  if (list.name == kDefaultList) list.name = path.has_extension() ? path.filename() : "./default";
  return list;
}

ChosenLists choose_lists(const std::vector<fs::path>& files, const fs::path& suite,
                         const fs::path& database) {
  ChosenLists chosen;
  auto& lists = chosen.lists;
  const auto add_file = [&](const fs::path& path) {
    lists.push_back(read_list_file(path));
    chosen.read_from_files.emplace_back(
        lists.back(),
        store::ChangeNote{sys::wall_time(), sys::user_name(), fmt::format("read from {}", path.filename())});
  };
  const auto add_default = [&] {
    auto stored = fs::exists(database)
                      ? store::newest_list(store::Database::for_reading(database), kDefaultList)
                      : std::nullopt;
    if (stored) lists.push_back(std::move(*stored));
    if (std::error_code error; fs::equivalent(suite, host::bundled_suite(), error))
      add_file(sys::data_directory() / "xfail/bundled.json");
  };
  if (files.empty()) add_default();
  for (const auto& file : files) {
    const auto name = list_named_by(file);
    if (!name) {
      add_file(file);
    } else if (*name == kDefaultList) {
      add_default();
    } else {
      lists.push_back(stored_list(database, *name));
    }
  }
  return chosen;
}

void log_files(const store::Database& database, const ChosenLists& chosen) {
  if (!chosen.read_from_files.empty())
    store::save_versions(database, store::ListHome::file, [&] { return chosen.read_from_files; });
}

sys::Strings remarks_on_keys(const std::vector<fs::path>& files) {
  sys::Strings remarks;
  for (const auto& file : files) {
    if (!fs::is_regular_file(file)) continue;
    for (const auto& [key, texts] :
         codec::other_groups(sys::read_text(file, kLargestListFile), file.native())) {
      if (std::ranges::none_of(texts, [](auto& text) { return text.ends_with(".exp"); })) continue;
      remarks.push_back(fmt::format(
          "In {}, the files under \"{}\" are not ignored, since only Generic, GCC and LLVM count.", file,
          key));
    }
  }
  return remarks;
}

void replace_lists(model::Run& run, const sys::Strings& files, const fs::path& database) {
  if (files.empty()) return;
  const bool with_default = sys::has(files, fmt::format("{}{}", kListPrefix, kDefaultList));
  std::erase_if(run.expectations,
                [&](const auto& list) { return !with_default || list.name != kBundledList; });
  for (const auto& file : files) {
    const auto name = list_named_by(file);
    run.expectations.push_back(name ? stored_list(database, *name) : read_list_file(file));
  }
  note_missing_files(run);
}

model::ExpectationList stored_list(const fs::path& database_path, const std::string& name) {
  sys::Strings names;
  if (fs::exists(database_path)) {
    const auto database = store::Database::for_reading(database_path);
    if (auto list = store::newest_list(database, name)) {
      list->source = std::string(kListPrefix) + name;
      return std::move(*list);
    }
    names = store::list_names(database);
  }
  if (name == kDefaultList) return {.version = codec::version_of({})};
  sys::fail("{} has no list \"{}\"{}", database_path, name,
            names.empty() ? "" : "; it has " + sys::join(names, ", "));
}

}  // namespace xfail
