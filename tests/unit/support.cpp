#include "support.h"

#include <rapidcheck.h>

#include <sstream>

#include "dejagnu/reading.h"

namespace support {

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const sys::Error& error) {
    return error.what();
  }
  return {};
}

model::Attempt attempt_of(const sys::Strings& lines, const model::JobKey& job) {
  const bool killed = !lines.empty() && lines.back() == "killed";
  std::vector<dejagnu::Record> records;
  for (const auto& line : lines) records.push_back({.text = line});
  if (!killed) records.push_back({.type = dejagnu::Record::Type::end});
  model::Attempt attempt{.job = job};
  dejagnu::read_records(records, "", {}, attempt);
  if (killed) {
    attempt.failures.push_back({.kind = model::Kind::unfinished,
                                .position = static_cast<int>(attempt.checks.size()),
                                .cause = "killed"});
  }
  return attempt;
}

model::Run run_of(std::vector<model::Attempt> attempts) {
  model::Run run{.id = model::new_run_id(0), .started = 1'800'000'000};
  std::map<model::JobKey, int> counts;
  for (auto& attempt : attempts) {
    attempt.number = ++counts[attempt.job];
    if (attempt.number == 1) run.plan.push_back({attempt.job});
    run.attempts.push_back(std::move(attempt));
  }
  return run;
}

int Draw::below(int limit) const { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, limit)); }

std::string Draw::bytes() const {
  static const sys::Strings awkward = {"\n",
                                       "\r",
                                       "\t",
                                       "\\",
                                       "\\n",
                                       "\x1b[",
                                       "\xff",
                                       "\xc3",
                                       "\xc3\xa9",
                                       "\xef\x9e\x80",
                                       "\xed\xa0\x80",
                                       "\xef\xbf\xbf",
                                       std::string(1, '\0'),
                                       " (timeout)",
                                       ": ",
                                       "'",
                                       "\"",
                                       "]]>",
                                       "/",
                                       ".."};
  std::string text;
  for (int parts = below(8); parts > 0; --parts) {
    text += below(2) == 0 ? one_of(awkward) : std::string(1, static_cast<char>(below(256)));
  }
  return text;
}

testing::AssertionResult always(const std::function<bool(const Draw&)>& property) {
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  parameters.maxSuccess = 500;
  const auto result =
      rc::detail::checkTestable([&] { return property(Draw{}); }, rc::detail::TestMetadata{}, parameters);
  if (result.is<rc::detail::SuccessResult>()) return testing::AssertionSuccess();
  std::ostringstream text;
  rc::detail::printResultMessage(result, text);
  return testing::AssertionFailure() << text.str();
}

}  // namespace support
