#pragma once

#include "model/judgement.h"

namespace judge {

// Unexpected before expected, new before old, and a cause before its effects. Lower is more urgent.
inline auto urgency_of(const model::JudgedFailure& one) {
  return std::tuple(!one.unexpected(), one.in_baseline, one.follows);
}
// Among equally urgent failures, a crash explains the others.
bool explains_better(const model::JudgedFailure& one, const model::JudgedFailure& other);

model::JobResults with_status(const model::Judgement& judgement, model::Status status);
// `suite` begins the sentence.
std::string missing_files_text(const sys::Strings& files, std::string_view suite);
std::string sick_gpu_text(const model::SickGpu& gpu);

// They point into the judgement.
model::Findings findings_of(const model::Run& run, const model::Judgement& judgement);

}  // namespace judge
