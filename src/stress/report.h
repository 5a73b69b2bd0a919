#pragma once

#include "report/style.h"
#include "stress/stress.h"

// What `dejaroc stress` prints.
namespace stress {

// "load      3 of 44 tries had a failure".
std::string mode_line(Mode mode, const model::Run& run);

model::Verdict verdict_of(const Result& result);
std::string stress_text(const Plan& plan, const Result& result, const report::Style& style);
std::string stress_json(const Plan& plan, const Result& result);

}  // namespace stress
