#pragma once

#include <span>

#include "store/database.h"

namespace store {

// Step N takes a database from schema version N to N + 1. A released step never changes: add another.
std::span<const char* const> migrations();

// Whether it lacks no step. Throws if it is not ours, or newer.
bool is_current(const Database& database);

// Applies the steps that the database lacks, all in one transaction.
void migrate(const Database& database, std::span<const char* const> steps);

}  // namespace store
