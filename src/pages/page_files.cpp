#include "pages/page_files.h"

namespace pages {

const std::map<std::string_view, std::string_view>& page_files() {
  static const std::map<std::string_view, std::string_view> files = {
#include "pages.inc"
  };
  return files;
}

}  // namespace pages
