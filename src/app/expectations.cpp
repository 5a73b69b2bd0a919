#include "app/expectations.h"

#include "codec/expectation_text.h"
#include "host/rocm_tree.h"
#include "judge/matcher.h"
#include "store/expectation_lists.h"
#include "sys/clock.h"
#include "sys/files.h"
#include "sys/machine.h"

namespace app {

model::ExpectationList read_list_file(const fs::path& path) {
  constexpr size_t kLargestList = 64 * sys::kMegabyte;
  auto list = codec::decode_expectations(sys::read_text(path, kLargestList), path.native(), path.stem());
  judge::validate(list, path.native());
  return list;
}

std::vector<model::ExpectationList> choose_lists(const std::vector<fs::path>& files, const fs::path& suite,
                                                 const store::Database& database) {
  std::vector<model::ExpectationList> lists;
  std::vector<fs::path> paths = files;
  if (files.empty()) {
    if (auto stored = store::newest_list(database, "default")) lists.push_back(std::move(*stored));
    std::error_code error;
    if (fs::equivalent(suite, host::bundled_suite(), error))
      paths.push_back(sys::data_directory() / "xfail/bundled.json");
  }
  for (const auto& path : paths) {
    lists.push_back(read_list_file(path));
    store::save_list(database, lists.back(),
                     {sys::wall_time(), sys::user_name(), fmt::format("read from {}", path.filename())});
  }
  return lists;
}

}  // namespace app
