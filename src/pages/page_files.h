#pragma once

#include <map>
#include <string_view>

namespace pages {

// The files of src/pages/templates/, by name, as they were when the program was built.
const std::map<std::string_view, std::string_view>& page_files();

}  // namespace pages
