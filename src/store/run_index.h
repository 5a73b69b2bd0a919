#pragma once

#include "model/judgement.h"
#include "store/database.h"

namespace store {

using CheckListIds = std::map<const model::Attempt*, int64_t>;

// Fills the tables that let history, flakiness and trends be asked without loading runs. Call it inside the
// transaction that stores the run.
void index_run(const Database& database, int64_t run, const model::JudgedRun& judged,
               const CheckListIds& check_lists);

}  // namespace store
