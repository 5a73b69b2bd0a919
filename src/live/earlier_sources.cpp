#include "live/earlier_sources.h"

#include <memory>
#include <string>
#include <utility>

#include "store/run_directory.h"
#include "sys/url.h"

namespace live {
namespace {

// By its id, since a name such as `latest` may stand for another run by now.
hindsight::EarlierRun find_again(const std::string& name, const std::string& id, const fs::path& database) {
  if (sys::is_http_url(name)) {
    const std::string url = archive::url_beside(name, id);
    return {archive::download_run(url, {}),
            [url](const std::string& file) { return archive::download_file(url, file); }};
  }
  const bool is_there = store::is_run_directory(name) && store::read_header(name).id == id;
  archive::FoundRun found = archive::find_run(is_there ? name : id, database);
  if (!found.directory.empty()) return {std::move(found.run), store::logs_in(found.directory)};
  return {std::move(found.run), [database, id](const std::string& file) {
            return store::stored_logs(store::Database::for_reading(database), id)(file);
          }};
}

}  // namespace

hindsight::Sources earlier_sources(const model::Run& run, const ExecutionOptions& execution) {
  hindsight::Sources sources;
  if (!run.shard) {
    sources.database = [path = execution.database] {
      return fs::exists(path) ? std::make_shared<store::Database>(store::Database::for_reading(path))
                              : nullptr;
    };
  }
  if (!run.shard || !execution.baseline.empty()) {
    sources.baseline = [name = execution.baseline, database = execution.database](const std::string& id) {
      return find_again(name, id, database);
    };
  }
  return sources;
}

}  // namespace live
