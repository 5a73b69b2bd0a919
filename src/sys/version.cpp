#include "sys/version.h"

namespace sys {

const char* version() { return DEJAROC_VERSION; }

}  // namespace sys
