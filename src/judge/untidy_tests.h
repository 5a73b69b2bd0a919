#pragma once

#include "model/judgement.h"

namespace judge {

// What changes no verdict, but what a test's author should mend: duplicate names, paths in names, and
// processes that were left running. Each of the three has at most one sentence.
sys::Strings notes_on_untidy_tests(const model::Judgement& judgement);

}  // namespace judge
