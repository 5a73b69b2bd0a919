#pragma once

namespace app {

const char* version();

}  // namespace app
