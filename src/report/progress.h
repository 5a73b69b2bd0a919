#pragma once

#include <map>
#include <set>

#include "model/event.h"
#include "report/style.h"

namespace report {

// Shows a run as it goes. On a terminal: a live status line with an estimate, under a line for each attempt
// that went wrong. Elsewhere: a plain line for each attempt, and a sign of life each minute. Skipped jobs
// come last, with one line for each reason.
class ProgressView {
 public:
  enum class Verbosity { normal, quiet };

  ProgressView(std::FILE* stream, Verbosity verbosity);
  ProgressView(const ProgressView&) = delete;
  ProgressView& operator=(const ProgressView&) = delete;
  ~ProgressView() { erase_status(); }

  void show(const model::Event& event);
  void print_line(const std::string& line);
  // Call it when the attempts are over, before anything else is printed.
  void finish();

 private:
  struct Skips {
    size_t jobs = 0;
    std::set<std::string> files;
    std::string first_line;
  };

  void erase_status();
  std::string job_line(std::string_view word, model::Status status, const std::string& amount,
                       const std::string& label, const std::string& detail) const;
  void show_attempt(const model::AttemptFinished& finished);
  void show_status(const model::Progress& progress);

  std::FILE* stream_;
  Style style_;
  Verbosity verbosity_;
  double last_line_;
  size_t failed_ = 0;
  std::map<std::string, Skips> skips_;
  bool status_shown_ = false;
};

}  // namespace report
