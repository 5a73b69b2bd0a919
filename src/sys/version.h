#pragma once

namespace sys {

const char* version();

}  // namespace sys
