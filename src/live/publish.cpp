#include "live/publish.h"

#include "dejagnu/merged_files.h"
#include "live/history_file.h"
#include "pages/index_page.h"
#include "report/json_report.h"
#include "report/junit.h"
#include "report/markdown.h"
#include "store/planning.h"
#include "store/runs.h"
#include "sys/files.h"

namespace live {

void write_reports(const model::JudgedRun& judged) {
  dejagnu::write_merged_files(judged.run, judged.judgement, judged.directory);
  sys::write_file(judged.directory / "junit.xml", report::junit_report(judged));
  sys::write_file(judged.directory / "summary.md", report::markdown_report(judged));
  sys::write_file(judged.directory / "index.html",
                  pages::index_page(judged, store::logs_in(judged.directory)));
  sys::write_file(judged.directory / "report.json", report::json_report(judged));
}

void store_run(const store::Database& database, const model::JudgedRun& judged) {
  try {
    store::save_run(database, judged, store::logs_in(judged.directory));
    if (judged.run.origin == model::Origin::run) store::update_history(database, history_of(judged));
  } catch (const std::exception& error) {
    sys::fail("cannot store the run in {}: {}; {} holds all of it", database.path(), error.what(),
              judged.directory);
  }
}

}  // namespace live
