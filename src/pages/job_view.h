#pragma once

#include <functional>
#include <memory>

#include "judge/entry_maker.h"
#include "pages/run_view.h"
#include "pages/side_by_side.h"

// What a job's page shows, as JSON: one of its failures, and how each attempt fared there.
namespace pages {

struct JobViewOptions {
  // What the commands call the run: its URL, or its id.
  std::string run_name;
  // Of the same run. The views of many jobs share one, since it indexes the lists.
  std::shared_ptr<const judge::EntryMaker> entry_maker;
  // Gives a log or a file of evidence by its path in the run directory; empty if it is not kept.
  std::function<std::string(const std::string& name)> read_log;
  // It may be empty. A flaky job does not ask it, since it has a passing attempt of its own.
  GoodSource find_good;
  // The position among the job's failures; else the one that best explains the job.
  std::optional<size_t> failure;
  // How much of a transcript stands folded away, before and after the failing command.
  size_t folded_lines = 400;
  size_t evidence_bytes = 200'000;
  // Of the deciding attempt.
  Slice checks;
};

codec::Json job_view(const model::JudgedRun& judged, const model::JobResult& job,
                     const JobViewOptions& options);

// The part of a log around a line, from 1; with no such line, its end.
codec::Json transcript_json(std::string_view log, int line, size_t folded_lines);

// A command line that gives a shell exactly these bytes, and that shows as it is.
std::string pasteable(const sys::Strings& words);

}  // namespace pages
