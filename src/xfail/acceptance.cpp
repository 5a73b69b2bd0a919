#include "xfail/acceptance.h"

#include <re2/re2.h>

#include <set>

#include "judge/job_judge.h"
#include "judge/verdict.h"

namespace xfail {
namespace {

using model::Attempt;
using model::Expectation;
using model::Kind;
using model::Status;

std::string escaped(std::string_view text, std::string_view special) {
  std::string out;
  for (const char c : text) {
    if (sys::contains(special, {&c, 1})) out += '\\';
    out += c;
  }
  return out;
}

// The toolchain always; the rest of the configuration where it is not the usual one.
model::When circumstances_of(const model::Run& run, const model::Job& job,
                             const std::set<std::string_view>& on_other_boards) {
  const auto literal = [](const std::string& text) { return escaped(text, R"(\*?[)"); };
  const auto here = configuration_of(run, job.key);
  // A plain .sum may not say what compiled its programs.
  const bool is_unknown = run.origin == model::Origin::import && here.toolchain == "unknown";
  return {.toolchain = is_unknown ? "" : literal(here.toolchain),
          .board = on_other_boards.contains(job.key.file) ? literal(here.board) : "",
          .flags = literal(here.flags),
          .check_type = run.settings.check_type == model::CheckType::check ? "" : here.check_type,
          .gpu = job.gpu == model::GpuNeed::none ? "" : literal(here.gpu)};
}

// One failure, as the attempts of a job can have it in common.
struct FailureKey {
  Kind kind = Kind::wrong;
  std::string cause;
  std::optional<std::string> check;
  // In place of the check, if its name is another in each attempt.
  std::string pattern;

  auto operator<=>(const FailureKey&) const = default;
};

class JobAcceptance {
 public:
  JobAcceptance(const judge::JobJudge& judge, const model::JobResult& job, const sys::Strings& signatures)
      : attempts_(judge::counting(job.attempts)) {
    for (const Attempt* attempt : attempts_) {
      all_complete_ = all_complete_ && attempt->complete;
      std::set<std::string_view> names;
      for (const auto& check : attempt->checks) names.insert(model::bare_name(check.name));
      for (const auto name : names) ++attempts_with_name_[name];
    }
    for (const Attempt* attempt : attempts_) {
      bool root_taken = false;
      for (const auto& judged : judge.judge(*job.job, {attempt}).failures) {
        if (!judged.unexpected()) continue;
        const bool taken = signatures.empty() || (judged.follows && root_taken) ||
                           std::ranges::any_of(signatures, [&](const std::string& part) {
                             return sys::contains(judged.signature, part) ||
                                    sys::contains(sys::printable(judged.signature), part);
                           });
        const Kind kind = judged.failure->kind;
        if (!judged.follows && (kind == Kind::crash || kind == Kind::timeout)) root_taken = taken;
        if (taken) seen_[key_of(*judged.failure)].insert(attempt);
      }
    }
    join_changing_names();
  }

  void add_to(Entries& entries, const Expectation& base) const {
    std::map<std::pair<FailureKey, model::Expect>, sys::Strings> groups;
    for (const auto& [key, attempts] : seen_) {
      const auto expect = attempts.size() == attempts_.size() ? model::Expect::fail : model::Expect::flaky;
      FailureKey group = key;
      // A failure with no check needs an entry with none, so the two sorts stay apart.
      if (group.check) group.check = "";
      auto& checks = groups[{group, expect}];
      if (key.check) checks.push_back(*key.check);
    }
    for (const auto& [group, checks] : groups) {
      Expectation& entry = entries.emplace_back(base);
      entry.checks = checks;
      entry.pattern = group.first.pattern;
      entry.kinds = {group.first.kind};
      entry.cause = group.first.cause;
      entry.expect = group.second;
    }
  }

 private:
  // A wrong reply often holds values that change, and every timeout has the same cause. Without its log, an
  // internal error has only a stand-in for one.
  static FailureKey key_of(const model::Failure& failure) {
    const bool by_name = failure.check && (failure.kind == Kind::wrong || failure.kind == Kind::timeout ||
                                           failure.cause == "GDB internal error");
    return {failure.kind, by_name ? "" : pattern_for(failure.cause), failure.check};
  }

  // A name with a process id or an address in it would never be seen again.
  void join_changing_names() {
    if (attempts_.size() < 2 || !all_complete_) return;
    std::map<FailureKey, std::vector<FailureKey>> alike;
    for (const auto& [key, attempts] : seen_) {
      if (!key.check || attempts_with_name_[*key.check] > 1) continue;
      alike[{key.kind, key.cause, std::nullopt, pattern_for(*key.check)}].push_back(key);
    }
    for (const auto& [general, keys] : alike) {
      std::set<const Attempt*> attempts;
      for (const auto& key : keys) attempts.insert(seen_[key].begin(), seen_[key].end());
      if (attempts.size() < attempts_.size()) continue;
      for (const auto& key : keys) seen_.erase(key);
      seen_[general] = attempts;
    }
  }

  std::vector<const Attempt*> attempts_;
  bool all_complete_ = true;
  std::map<std::string_view, int> attempts_with_name_;
  std::map<FailureKey, std::set<const Attempt*>> seen_;
};

}  // namespace

bool AcceptFilter::takes(const model::JobKey& job) const {
  return (files.empty() ||
          std::ranges::any_of(files, [&](auto& typed) { return names_file(typed, job.file); })) &&
         (toolchains.empty() || std::ranges::any_of(toolchains, [&](auto& typed) {
            return sys::lower(typed) == sys::lower(job.toolchain);
          }));
}

Entries entries_accepting(const model::Run& run, const AcceptFilter& filter) {
  const judge::JobJudge job_judge(run);
  std::set<std::string_view> on_other_boards;
  for (const auto& job : run.plan) {
    if (job.key.board != "unix") on_other_boards.insert(job.key.file);
  }
  Entries entries;
  for (const auto& job : judge::judge(run).jobs) {
    const bool wanted = (job.status == Status::failed && (job.fails_run || filter.limits())) ||
                        (job.status == Status::flaky && (job.fails_run || filter.flaky));
    if (!wanted || !filter.takes(job.key())) continue;
    JobAcceptance(job_judge, job, filter.signatures)
        .add_to(entries, {.file = job.key().file, .when = circumstances_of(run, *job.job, on_other_boards)});
  }
  put_in_order(entries);
  return entries;
}

std::string literal_pattern(std::string_view text) { return escaped(text, R"(\.+*?()|[]{}^$)"); }

std::string pattern_for(std::string_view text) {
  constexpr std::array kGeneral = {R"(\S*/)",   "0x[0-9a-fA-F]+", R"(cc\w{6}\.)", R"(-[0-9a-f]{6}\.o)",
                                   R"(exp\d+)", R"(\d+)"};
  static const RE2 changing(R"(((?:<\w+>|\.+|[\w.+-]*/[\w.+@%-]+|\B)(?:/[\w.+@%-]+)*/\b)|(\b0x[0-9a-fA-F]+)|)"
                            R"((\bcc\w{6}\.)|(-[0-9a-f]{6}\.o\b)|(\bexp\d+\b)|(\b\d+\b))",
                            RE2::Latin1);
  constexpr std::string_view kEllipsis = "…";
  // Where a text was cut depends on how long its changing parts were.
  const bool cut = text.ends_with(kEllipsis);
  if (cut)
    text = text.substr(0, std::min(text.rfind(' ', text.size() * 2 / 3), text.size() - kEllipsis.size()));

  std::string pattern = "^";
  std::array<re2::StringPiece, kGeneral.size() + 1> parts;
  size_t at = 0;
  while (changing.Match({text.data(), text.size()}, at, text.size(), RE2::UNANCHORED, parts.data(),
                        parts.size())) {
    const auto begin = static_cast<size_t>(parts[0].data() - text.data());
    const auto* const which =
        std::find_if(parts.begin() + 1, parts.end(), [](auto part) { return !part.empty(); });
    pattern += literal_pattern(text.substr(at, begin - at)) + kGeneral.at(which - parts.begin() - 1);
    at = begin + parts[0].size();
  }
  return pattern + literal_pattern(text.substr(at)) + (cut ? "" : "$");
}

}  // namespace xfail
