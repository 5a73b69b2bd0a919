#pragma once

#include "runner/attempt_task.h"
#include "sys/files.h"

namespace runner {

// What an attempt's process has reported so far, and whether that is a reason to cut it short.
class LiveRecords {
 public:
  using OnRecord = std::function<void(const dejagnu::Record&)>;

  LiveRecords(const RunContext& context, const Launch& launch);

  // Takes the new lines of the driver's followed file. False if there are none.
  bool follow(sys::LineFollower& follower, const OnRecord& on_record);
  // An earlier reason stays.
  void cut_short(std::string why);

  const std::string& why_cut_short() const { return cut_short_; }
  // It was cut short for the size of its output.
  bool is_capped() const { return capped_; }
  bool has_ended() const;
  // 0 until the file has begun.
  pid_t runtest() const { return runtest_; }
  const std::string& last_command() const { return last_command_; }
  std::vector<dejagnu::Record>& records() { return records_; }

 private:
  void take(dejagnu::Record record);
  bool is_unexpected_timeout(const dejagnu::ResultLine& result) const;

  const RunContext& context_;
  const Launch& launch_;
  judge::Matcher::Entries entries_;
  std::vector<dejagnu::Record> records_;
  size_t followed_ = 0;
  pid_t runtest_ = 0;
  std::string last_command_;
  int timeouts_in_a_row_ = 0;
  std::string cut_short_;
  bool capped_ = false;
};

}  // namespace runner
