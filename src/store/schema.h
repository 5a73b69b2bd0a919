#pragma once

#include <span>

#include "store/database.h"

namespace store {

// Step N takes a database from schema version N to N + 1. A released step never changes: add another.
std::span<const char* const> migrations();

// Applies the steps that the database lacks, all in one transaction.
void migrate(const Database& database, std::span<const char* const> steps);

}  // namespace store
