#include "runner/live_records.h"

#include "dejagnu/log_text.h"
#include "runner/output_caps.h"

namespace runner {
namespace {

using dejagnu::Record;

constexpr int kCascadeLength = 5;

std::string cascade_cause() { return fmt::format("cut short after {} timeouts in a row", kCascadeLength); }

}  // namespace

LiveRecords::LiveRecords(const RunContext& context, const Launch& launch)
    : context_(context), launch_(launch), entries_(context.matcher.applying_to(launch.job)) {}

bool LiveRecords::follow(sys::LineFollower& follower, const OnRecord& on_record) {
  const size_t before = followed_;
  for (std::string text;
       cut_short_.empty() && followed_ <= kLargestResults && !(text = follower.new_lines()).empty();) {
    followed_ += text.size();
    for (const auto line : sys::lines(text)) {
      auto record = context_.driver.parse(line);
      if (!record || !cut_short_.empty() || records_.size() > kMostRecords) continue;
      on_record(*record);
      take(std::move(*record));
    }
  }
  const std::string cap = records_.size() > kMostRecords
                              ? fmt::format("cut short after {} results and commands", kMostRecords)
                              : passed_cap(launch_, context_.driver.followed_file(launch_));
  if (!cap.empty()) {
    cut_short_ = cap;
    capped_ = true;
    // Whether the file got to its end before the cap was seen is chance, and must not decide.
    std::erase_if(records_, [](const Record& record) { return record.type == Record::Type::end; });
  }
  return followed_ > before;
}

void LiveRecords::cut_short(std::string why) {
  if (cut_short_.empty()) cut_short_ = std::move(why);
}

bool LiveRecords::has_ended() const {
  return std::ranges::count(records_, Record::Type::end, &Record::type) > 0;
}

void LiveRecords::take(Record record) {
  if (record.type == Record::Type::begin) {
    runtest_ = static_cast<pid_t>(std::strtol(record.text.c_str(), nullptr, 10));
  } else if (record.type == Record::Type::command) {
    last_command_ = sys::trim(record.text);
  } else if (const auto result = dejagnu::parse_result(record.text);
             result && record.type == Record::Type::line) {
    timeouts_in_a_row_ = is_unexpected_timeout(*result) ? timeouts_in_a_row_ + 1 : 0;
    if (timeouts_in_a_row_ == kCascadeLength) cut_short_ = cascade_cause();
  }
  records_.push_back(std::move(record));
}

bool LiveRecords::is_unexpected_timeout(const dejagnu::ResultLine& result) const {
  if (!is_failing(result.outcome) || !dejagnu::says_timeout(result.name)) return false;
  // Where the cut itself is expected, it must come at the same place as when it was accepted.
  const auto* cut =
      context_.matcher.covering(entries_, {.kind = model::Kind::unfinished, .cause = cascade_cause()});
  if (cut != nullptr && !cut->cause.empty()) return true;
  const std::string name = dejagnu::apply_masks(dejagnu::without_file_prefix(result.name, launch_.job.file),
                                                context_.driver.masks(launch_));
  const model::Failure failure{.kind = model::Kind::timeout, .check = std::string(model::bare_name(name))};
  return context_.matcher.covering(entries_, failure) == nullptr;
}

}  // namespace runner
