#pragma once

#include "report/style.h"

namespace report {

// The report at the end of a run: a table, the failures with their causes, the rest, and the verdict last.
std::string console_report(const model::JudgedRun& judged, const Style& style);

// The part of it that explains each failed job, grouped by signature.
std::string failures_text(const model::JudgedRun& judged, const Style& style);
// What changed since the last green run, and against the baseline.
std::string changes_text(const model::JudgedRun& judged);
std::string cut_offs_text(const model::JudgedRun& judged);
std::string skips_text(const model::JudgedRun& judged);

// The first lines of output: which debugger, suite, compilers, GPUs and lists are in use. An origin says
// where a choice came from, and may be empty.
std::string run_heading(const model::Run& run, std::string_view debugger_origin,
                        std::string_view suite_origin);

// The header and a row for each toolchain.
std::vector<std::vector<Cell>> toolchain_rows(const model::Judgement& judgement);

}  // namespace report
