#pragma once

#include <map>
#include <string_view>

namespace report {

// The files of src/report/pages/, by name, as they were when the program was built.
const std::map<std::string_view, std::string_view>& page_files();

}  // namespace report
