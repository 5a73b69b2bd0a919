#pragma once

#include <string>

#include "model/judgement.h"

// Attempts that were under way when the deadline or a signal ended the run.
namespace judge {

struct LastMoments {
  double seconds = 0;
  // Since its last result or command.
  double silent_seconds = 0;
  bool hung = false;
};

// The cause of such an attempt's `unfinished` failure: "hung for 6.1 s until the run was stopped".
std::string cause_of_cut(const LastMoments& moments);
// That cause replaces how runtest died of the stop, which says nothing.
void mark_cut(model::Attempt& attempt, const LastMoments& moments);

inline bool was_cut_off(const model::Attempt& attempt) { return attempt.cut != model::Cut::none; }

// What goes after the reason for the stop: " while it hung", " while it ran", or nothing for another attempt.
std::string_view words_on_cut(const model::Attempt& attempt);

// The jobs that are not run because their attempt was cut off: those that hung, and then the longest first.
model::JobResults cut_off_jobs(const model::Judgement& judgement);

// A sentence for each job that has a result, and whose next attempt hung.
sys::Strings notes_on_hung_retries(const model::Judgement& judgement);

}  // namespace judge
