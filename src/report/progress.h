#pragma once

#include "model/event.h"
#include "report/style.h"

namespace report {

// Shows a run as it goes. On a terminal: a live status line with an estimate, under a line for each attempt
// that went wrong. Elsewhere: a plain line for each attempt, and a sign of life each minute.
class ProgressView {
 public:
  enum class Verbosity { normal, quiet };

  ProgressView(std::FILE* stream, Verbosity verbosity);
  ProgressView(const ProgressView&) = delete;
  ProgressView& operator=(const ProgressView&) = delete;
  ~ProgressView() { clear(); }

  void show(const model::Event& event);
  void print_line(const std::string& line);
  void clear();

 private:
  void show_attempt(const model::AttemptFinished& finished);
  void show_status(const model::Progress& progress);

  std::FILE* stream_;
  Style style_;
  Verbosity verbosity_;
  double last_line_;
  size_t failed_ = 0;
  bool status_shown_ = false;
};

}  // namespace report
