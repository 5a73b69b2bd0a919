#pragma once

#include "model/enum_names.h"

namespace gpu {

// What --gpu says about GPU jobs.
enum class Mode { automatic, required, off };
constexpr auto names_of(Mode /*tag*/) { return std::array{"auto", "required", "off"}; }

}  // namespace gpu
