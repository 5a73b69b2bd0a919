#pragma once

#include "codec/json.h"
#include "judge/diff.h"
#include "report/style.h"

namespace report {

struct ComparedRuns {
  // As the user named them.
  std::string before_name;
  std::string after_name;
  judge::Side before;
  judge::Side after;
};

// `brief` still names every job that has a regression.
enum class Length { brief, whole };

std::string diff_text(const ComparedRuns& comparison, const judge::Diff& diff, Length length,
                      const Style& style);
codec::Json diff_document(const ComparedRuns& comparison, const judge::Diff& diff);
std::string diff_json(const ComparedRuns& comparison, const judge::Diff& diff);

}  // namespace report
