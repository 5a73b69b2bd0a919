#include "app/version.h"

namespace app {

const char* version() { return DEJAROC_VERSION; }

}  // namespace app
