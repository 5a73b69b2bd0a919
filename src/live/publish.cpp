#include "live/publish.h"

#include <exception>
#include <memory>
#include <optional>
#include <utility>

#include "dejagnu/merged_files.h"
#include "hindsight/since_green.h"
#include "judge/verdict.h"
#include "live/earlier_sources.h"
#include "pages/index_page.h"
#include "pages/run_summary.h"
#include "report/json_report.h"
#include "report/junit.h"
#include "report/markdown.h"
#include "report/output.h"
#include "store/experiments.h"
#include "store/planning.h"
#include "store/run_directory.h"
#include "store/runs.h"
#include "store/transcripts.h"
#include "sys/files.h"
#include "sys/waiting.h"

namespace live {

namespace {

// The database is opened once, and only for an attempt that is known to have a good run.
std::string index_page(const model::JudgedRun& judged, hindsight::Sources sources) {
  std::shared_ptr<const store::Database> database;
  return pages::index_page(judged, store::logs_in(judged.directory), [&](const model::Attempt& attempt) {
    std::optional<model::GoodTranscript> good;
    if (!attempt.parting) return good;
    hindsight::ask(sources.database, hindsight::kLockPatience, [&] {
      if (!database) database = sources.database();
      if (database) good = store::load_good_transcript(*database, judged.run, attempt);
    });
    return good;
  });
}

void write_reports(const model::JudgedRun& judged, const ExecutionOptions& execution) {
  dejagnu::write_merged_files(judged.run, judged.judgement, judged.directory);
  sys::write_file(judged.directory / "junit.xml", report::junit_report(judged));
  sys::write_file(judged.directory / "summary.md", report::markdown_report(judged));
  sys::write_file(judged.directory / "index.html",
                  index_page(judged, earlier_sources(judged.run, execution)));
  sys::write_file(judged.directory / "report.json", report::json_report(judged));
}

void store_run(const model::JudgedRun& judged, const Publication& publication) {
  const store::Database database(publication.execution.database);
  store::save_run(database, judged, store::logs_in(judged.directory), pages::summary_to_keep(judged));
  if (judged.run.origin == model::Origin::run) store::update_history(database, history_of(judged));
  publication.also_store(database, judged);
}

void do_or_warn(const std::function<void()>& step, std::string_view lost, std::string_view cure) {
  try {
    step();
  } catch (const std::exception& error) {
    report::print(stderr, sys::printable(fmt::format("dejaroc: warning: {}{}. The verdict stands{}.", lost,
                                                     store::message_of(error), cure)) +
                              "\n");
  }
}

void pass_on(const model::JudgedRun& judged, const Publication& publication) {
  const ExecutionOptions& execution = publication.execution;
  const std::string directory = sys::shell_quote(judged.directory.native());
  if (publication.stores) {
    do_or_warn([&] { store_run(judged, publication); },
               fmt::format("cannot store the run in {}: ", execution.database),
               fmt::format(", and `{}` tries again", sys::shell_line({"dejaroc", "import", judged.directory,
                                                                      "--db", execution.database})));
  }
  do_or_warn([&] { publication.history.update(history_of(judged)); },
             "the history file was not updated: ", "");
  if (execution.upload.url.empty() || judged.run.shard) return;
  do_or_warn(
      [&] {
        const auto receipt =
            archive::upload_run(judged.run, store::logs_in(judged.directory), execution.upload);
        report::print(stderr, archive::receipt_text(receipt));
      },
      "", fmt::format(", and `dejaroc upload {} URL` tries again", directory));
}

}  // namespace

model::JudgedRun conclude(model::Run run, const fs::path& directory, const Publication& publication) {
  model::JudgedRun judged = judge::judged(std::move(run), directory);
  const auto recorded = judged.run.since_green;
  hindsight::add_since_green(judged, earlier_sources(judged.run, publication.execution));
  if (judged.run.since_green != recorded)
    store_if_free([&] { store::record_since_green(directory, judged.run); });
  std::exception_ptr unwritten;
  const auto despite_failure = [&](const std::function<void()>& step) {
    try {
      step();
    } catch (const sys::Error&) {
      if (!unwritten) unwritten = std::current_exception();
    }
  };
  despite_failure([&] { write_reports(judged, publication.execution); });
  despite_failure([&] {
    const int code = publication.show(judged);
    if (!unwritten) sys::set_exit_code_when_stuck(code);
  });
  pass_on(judged, publication);
  if (unwritten) std::rethrow_exception(unwritten);
  return judged;
}

void publish_blame(const model::JudgedRun& judged, const ExecutionOptions& execution) {
  const auto record = [&] {
    store::record_blame(judged.directory, judged.run);
    write_reports(judged, execution);
  };
  if (!judged.directory.empty()) do_or_warn(record, "the answer is not kept with the run: ", "");
  if (fs::exists(execution.database))
    do_or_warn([&] { store::save_blame(store::Database(execution.database), judged.run); },
               "the answer is not stored: ", "");
}

void store_if_free(const std::function<void()>& store) {
  const sys::Hurry hurry(1);
  try {
    store();
  } catch (const std::exception&) {
    // The end of the run meets the same trouble, and reports it.
    return;
  }
}

}  // namespace live
