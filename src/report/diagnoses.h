#pragma once

#include "model/diagnosis.h"
#include "report/style.h"

namespace report {

std::string diagnoses_text(const model::Diagnoses& diagnoses, const Style& style);
std::string diagnoses_json(const model::Diagnoses& diagnoses);

}  // namespace report
