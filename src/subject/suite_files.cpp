#include "subject/suite_files.h"

#include "subject/file_hashes.h"
#include "sys/files.h"

namespace subject {

SuiteFiles::SuiteFiles(fs::path suite) : suite_(std::move(suite)) {
  for (auto& name : files_under(suite_)) {
    by_last_component_.emplace(fs::path(name).filename(), name);
    const bool is_test = name.starts_with("gdb.") && name.ends_with(".exp");
    (is_test ? tests_ : sys::contains(name, "/") ? support_ : loose_).push_back(std::move(name));
  }
}

std::optional<sys::Strings> SuiteFiles::closure_of(const std::string& file) {
  std::set<std::string> seen = {file};
  for (sys::Strings pending = {file}; !pending.empty();) {
    const std::string name = std::move(pending.back());
    pending.pop_back();
    const auto [known, is_new] = scans_.try_emplace(name);
    if (is_new) known->second = dejagnu::scan_sourcing(sys::read_if_there(suite_ / name));
    const sys::Strings& sourced = known->second.sourced;
    const bool strays = std::ranges::any_of(sourced, [&](const std::string& target) {
      return !target.starts_with('/') && !by_last_component_.contains(target);
    });
    if (known->second.unknown || strays) return std::nullopt;
    for (const auto& mentioned : known->second.names) {
      sys::Strings candidates;
      if (mentioned.starts_with('/')) candidates.push_back(mentioned);
      for (auto [match, end] = by_last_component_.equal_range(mentioned); match != end; ++match) {
        // The library is shared by all jobs, and sources no tests.
        if (!match->second.starts_with("lib/")) candidates.push_back(match->second);
      }
      std::ranges::copy_if(candidates, std::back_inserter(pending),
                           [&](const std::string& candidate) { return seen.insert(candidate).second; });
    }
  }
  return sys::Strings(seen.begin(), seen.end());
}

}  // namespace subject
