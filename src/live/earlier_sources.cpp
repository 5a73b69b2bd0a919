#include "live/earlier_sources.h"

#include <memory>
#include <string>
#include <utility>

#include "hindsight/last_good.h"
#include "hindsight/since_green.h"
#include "judge/verdict.h"
#include "store/run_directory.h"
#include "sys/url.h"

namespace live {
namespace {

store::LogSource files_of(const archive::FoundRun& found, const fs::path& database) {
  if (!found.directory.empty()) return store::logs_in(found.directory);
  return [database, id = found.run.id](const std::string& file) {
    return store::stored_logs(store::Database::for_reading(database), id)(file);
  };
}

// By its id, since a name such as `latest` may stand for another run by now.
hindsight::EarlierRun find_again(const std::string& name, const std::string& id, const fs::path& database) {
  if (sys::is_http_url(name)) {
    const std::string url = archive::url_beside(name, id);
    return {archive::download_run(url, {}),
            [url](const std::string& file) { return archive::download_file(url, file); }};
  }
  const bool is_there = store::is_run_directory(name) && store::read_header(name).id == id;
  archive::FoundRun found = archive::find_run(is_there ? name : id, database);
  store::LogSource files = files_of(found, database);
  return {std::move(found.run), std::move(files)};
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

model::JudgedRun judged_in_hindsight(archive::FoundRun found, const ExecutionOptions& execution) {
  const hindsight::Sources sources = earlier_sources(found.run, execution);
  hindsight::add_last_good(found.run, files_of(found, execution.database), sources);
  model::JudgedRun judged = judge::judged(std::move(found.run), found.directory);
  hindsight::add_since_green(judged, sources);
  return judged;
}

}  // namespace live
