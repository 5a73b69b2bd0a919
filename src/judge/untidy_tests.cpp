#include "judge/untidy_tests.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/name_faults.h"

namespace judge {
namespace {

constexpr size_t kMostFiles = 3;
constexpr size_t kMostNames = 2;
constexpr size_t kLongestName = 60;

// Toolchains and boards mostly repeat each other, so they are not told apart.
using NamesByFile = std::map<std::string, std::set<std::string>>;

std::string names_text(const std::set<std::string>& names) {
  sys::Strings shown;
  for (const auto& name : names) {
    if (shown.size() < kMostNames) shown.push_back(fmt::format("\"{}\"", sys::shorten(name, kLongestName)));
  }
  const size_t more = names.size() - shown.size();
  return sys::join(shown, ", ") + (more == 0 ? "" : fmt::format(" and {} more", more));
}

void add_sentence(sys::Strings& texts, std::string_view what, const NamesByFile& files) {
  if (files.empty()) return;
  std::vector<const NamesByFile::value_type*> worst;
  for (const auto& file : files) worst.push_back(&file);
  std::ranges::stable_sort(worst, std::greater(), [](auto* file) { return file->second.size(); });
  worst.resize(std::min(worst.size(), kMostFiles));
  sys::Strings parts;
  for (const auto* file : worst)
    parts.push_back(fmt::format("{} ({})", file->first, names_text(file->second)));
  const size_t more = files.size() - worst.size();
  texts.push_back(fmt::format("{} {}{}.", what, sys::join(parts, ", "),
                              more == 0 ? "" : " and " + sys::count_of(more, "other file")));
}

}  // namespace

sys::Strings notes_on_untidy_tests(const model::Judgement& judgement) {
  NamesByFile duplicates;
  NamesByFile paths;
  NamesByFile processes;
  for (const auto& job : judgement.jobs) {
    const std::string& file = job.key().file;
    for (const auto* attempt : job.attempts) {
      for (const auto& name : attempt->left_running) processes[file].insert(name);
    }
    if (job.deciding == nullptr) continue;
    const model::NameFaults faults = name_faults(*job.deciding);
    for (const auto* check : faults.duplicates) duplicates[file].insert(check->name);
    for (const auto* check : faults.paths) {
      // DejaGnu itself names the file's path after a Tcl error.
      if (!check->name.ends_with("aborted due to Tcl error")) paths[file].insert(check->name);
    }
  }
  sys::Strings texts;
  add_sentence(texts, "Checks have duplicate names in", duplicates);
  add_sentence(texts, "Checks have a path in their name in", paths);
  add_sentence(texts, "Processes were left running, and had to be killed, by", processes);
  return texts;
}

}  // namespace judge
