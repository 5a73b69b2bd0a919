#pragma once

#include "model/judgement.h"
#include "store/database.h"

namespace live {

// Writes every report, and the merged gdb.sum and gdb.log, into the run's directory.
void write_reports(const model::JudgedRun& judged);

// Stores a run that has a directory, with its logs, and what it teaches the next plan.
void store_run(const store::Database& database, const model::JudgedRun& judged);

}  // namespace live
