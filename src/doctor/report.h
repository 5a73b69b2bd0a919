#pragma once

#include "model/diagnosis.h"
#include "report/style.h"

namespace doctor {

std::string diagnoses_text(const model::Diagnoses& diagnoses, const report::Style& style);
std::string diagnoses_json(const model::Diagnoses& diagnoses);

}  // namespace doctor
