#pragma once

#include "model/list_version.h"
#include "report/style.h"
#include "xfail/usage_survey.h"

// What the xfail commands print.
namespace xfail {

// A block of lines for each entry, the first of them behind `mark`.
std::string entries_text(const std::vector<model::Expectation>& entries, std::string_view mark,
                         const report::Style& style);
// The entries that went and came. Of one that only gained or lost checks, just those checks.
std::string change_text(const model::ListVersion& step, const report::Style& style);
std::string log_text(const std::vector<model::ListVersion>& steps, const report::Style& style);
std::string unused_text(const std::vector<EntryPart>& unused, const report::Style& style);
// `runs` is how many quiet runs make an entry unused.
std::string waiting_text(const std::vector<Waiting>& waiting, int runs, const report::Style& style);

std::string list_json(const model::ExpectationList& list);
// `after` is how the run that was accepted is judged now; it may be null.
std::string change_json(const model::ListVersion& step, bool written, const model::Judgement* after);
std::string log_json(const std::vector<model::ListVersion>& steps);
std::string survey_json(const UsageSurvey& survey, const sys::Strings& missing_files, bool written);

}  // namespace xfail
