#pragma once

#include <map>
#include <string>

#include "model/expectation.h"
#include "store/database.h"

// A quick look at which entries have stopped matching, for a page. `xfail prune` makes the thorough one.
namespace xfail {

// In how many of the last runs where it applied each entry matched nothing, by codec::id_of, up to 10. Only
// the newest 20 runs count, and no pull request or repro.
std::map<std::string, int> quiet_runs(const store::Database& database, model::ExpectationList list);

// One such run is enough, unless the entry says `flaky`.
bool is_stale(const model::Expectation& entry, int quiet_runs);

}  // namespace xfail
