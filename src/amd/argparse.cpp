#include "amd/argparse.h"

#include <algorithm>
#include <string>

#include "sys/error.h"

namespace amd {
namespace {

using flags::FlagOutline;

// A flag with its values, or a word that belongs to none.
struct Use {
  const FlagOutline* flag = nullptr;
  sys::Strings words;
};

const std::string& long_name(const FlagOutline& flag) {
  return *std::ranges::find_if(flag.names, [](const std::string& name) { return name.starts_with("--"); });
}

// Only the script's own flags can be cut short, so that ours make none of them ambiguous.
const FlagOutline* flag_named(const std::string& name, const std::vector<FlagOutline>& known) {
  const FlagOutline* found = nullptr;
  sys::Strings fitting;
  for (const auto& flag : known) {
    if (sys::has(flag.names, name)) return &flag;
    if (name.size() <= 2 || flag.group != kScriptFlags || !long_name(flag).starts_with(name)) continue;
    found = &flag;
    fitting.push_back(long_name(flag));
  }
  if (fitting.size() > 1) sys::fail<sys::UsageError>("{} could be {}", name, sys::join(fitting, " or "));
  return found;
}

bool takes(const Use& use, const std::string& word) {
  if (use.flag == nullptr || use.flag->word.empty() || sys::contains(use.words[0], "=")) return false;
  return use.words.size() == 1 || (use.flag->many && !word.starts_with('-'));
}

}  // namespace

sys::Strings as_argparse_reads(const sys::Strings& arguments, const std::vector<FlagOutline>& known) {
  std::vector<Use> uses;
  for (const auto& word : arguments) {
    if (!uses.empty() && takes(uses.back(), word)) {
      uses.back().words.push_back(word);
      continue;
    }
    const size_t equals = std::min(word.find('='), word.size());
    const FlagOutline* flag = flag_named(word.substr(0, equals), known);
    if (flag != nullptr && flag->many && flag->group == kScriptFlags)
      std::erase_if(uses, [&](const Use& use) { return use.flag == flag; });
    uses.push_back({flag, {flag == nullptr ? word : long_name(*flag) + word.substr(equals)}});
  }
  sys::Strings words;
  for (const auto& use : uses) words.insert(words.end(), use.words.begin(), use.words.end());
  return words;
}

}  // namespace amd
