#pragma once

#include <string_view>

// Every wait for something outside this process goes through a Wait, so that the deadline and a signal end
// it.
namespace sys {

// `time` is on the steady clock. A process that is still there some seconds later is stuck where no Wait
// reaches, such as on a dead mount. It then exits, with the code that was last given.
void set_deadline(double time, int exit_code);
void set_exit_code_when_stuck(int exit_code);

class Wait {
 public:
  // What takes no time is still done past the deadline, so every wait has `at_least` seconds.
  explicit Wait(double most_seconds, double at_least = 0.5);

  // A stop leaves a wait a few seconds, since an interrupted run is still stored and uploaded.
  bool is_over() const { return seconds_left() <= 0; }
  double seconds_left() const;
  // For a caller that decides by itself what a stop means.
  bool is_out_of_time() const;
  // Sleeps that long, or until the wait is over. False in that case.
  bool sleep(double seconds) const;

 private:
  double began_;
  double end_;
};

// While it lives, no Wait that this thread begins is longer than that.
class Hurry {
 public:
  explicit Hurry(double seconds);
  Hurry(const Hurry&) = delete;
  Hurry& operator=(const Hurry&) = delete;
  ~Hurry();

 private:
  double before_;
};

// Writes all of it, also to what may be a pipe or a terminal that nobody reads. Returns the error's number,
// or 0.
int write_waiting(int fd, std::string_view data);

}  // namespace sys
