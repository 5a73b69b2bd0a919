#include "cli/run_argument.h"

#include <utility>

#include "archive/import_results.h"
#include "flags/common_flags.h"
#include "judge/verdict.h"
#include "xfail/expectations.h"

namespace cli {

void RunSource::declare(flags::Flags& flags) {
  flags::add_database_flag(flags, database);
  flags::add_xfail_flag(flags, xfail_files,
                        "Expectations for a .sum (default: the database's list \"default\")");
}

model::JudgedRun RunSource::load(const std::string& name, const store::ComparedRun& compared) const {
  archive::FoundRun found = archive::find_run(name, database, compared);
  if (archive::is_plain_sum(found.run)) xfail::replace_lists(found.run, xfail_files, database);
  return judge::judged(std::move(found.run), found.directory);
}

}  // namespace cli
