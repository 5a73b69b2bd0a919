#pragma once

#include <string>

#include "codec/json.h"
#include "report/style.h"
#include "trends/triage.h"

namespace report {

std::string triage_text(const trends::Triage& triage, const Style& style);
// docs/guides/triage.md lists the keys.
codec::Json triage_document(const trends::Triage& triage);

}  // namespace report
