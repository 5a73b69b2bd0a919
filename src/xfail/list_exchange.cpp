#include "xfail/list_exchange.h"

#include <set>

#include "codec/expectation_text.h"
#include "judge/matcher.h"
#include "xfail/sum_entries.h"

namespace xfail {
namespace {

using model::Expectation;

bool covers_whole_file(const Expectation& entry) {
  return judge::is_for_whole_file(entry) && entry.cause.empty() && entry.expires.empty() &&
         std::set(entry.kinds.begin(), entry.kinds.end()).size() == model::kCountOf<model::Kind> &&
         entry.when == model::When{.toolchain = entry.when.toolchain};
}

}  // namespace

ImportedEntries read_foreign_list(std::string_view text, const std::string& source, Dialect dialect) {
  if (const auto entries = dialect <= Dialect::exact ? entries_of_sum(text) : std::nullopt) {
    ImportedEntries imported;
    add_entries(imported.entries, *entries);
    return imported;
  }
  if (!sys::trim(text).starts_with('{')) return read_result_lines(text, source, dialect);
  if (dialect != Dialect::unstated)
    sys::fail("--dialect is for lists of result lines, and {} is JSON", source);
  auto list = codec::decode_expectations(text, source, "");
  judge::validate(list, source);
  return {std::move(list.entries)};
}

ExportedList to_ignore_list(const Entries& entries, const codec::IgnoreList& others) {
  constexpr std::array<std::pair<const char*, const char*>, 3> kLabels = {
      {{"", "Generic"}, {"gcc", "GCC"}, {"llvm", "LLVM"}}};
  std::map<std::string, std::set<std::string>> files;
  std::set<std::string> losses;
  for (const auto& entry : entries) {
    const std::string toolchain = sys::lower(entry.when.toolchain);
    const auto leave_out = [&](const std::string& why) {
      losses.insert(fmt::format("{}: left out, since AMD's form has no {}.", entry.file, why));
    };
    if (judge::is_glob(entry.file)) {
      leave_out("globs");
    } else if (entry.expect != model::Expect::fail && entry.expect != model::Expect::flaky) {
      leave_out(fmt::format("\"{}\"", name_of(entry.expect)));
    } else if (std::ranges::none_of(kLabels, [&](auto label) { return toolchain == label.first; })) {
      leave_out("toolchain " + toolchain);
    } else {
      files[toolchain].insert(entry.file);
      if (!covers_whole_file(entry)) losses.insert(entry.file + ": widened to every failure of the file.");
    }
  }
  codec::IgnoreList list;
  for (const auto& [toolchain, label] : kLabels)
    list.emplace_back(label, sys::Strings(files[toolchain].begin(), files[toolchain].end()));
  list.insert(list.end(), others.begin(), others.end());
  return {codec::encode_ignore_list(list), {losses.begin(), losses.end()}};
}

}  // namespace xfail
