#pragma once

#include <functional>

#include "model/list_version.h"
#include "xfail/acceptance.h"
#include "xfail/expectations.h"
#include "xfail/usage_survey.h"

// What the xfail commands do to a list.
namespace xfail {

// A list's file, or with none a list in the database.
struct ListPlace {
  fs::path database;
  fs::path file;
  std::string name = kDefaultList;

  // As --xfail takes it.
  std::string argument() const { return file.empty() ? std::string(kListPrefix) + name : file.native(); }
};

// With `version`, the start of one that the list has had. Creates nothing.
model::ExpectationList read_list(const ListPlace& place, const std::string& version = "");

enum class SaveMode { for_real, dry_run };

// Makes a new version of the list, which need not exist yet, and rewrites its file. Nothing is written if
// the edit changes nothing or throws. AMD's ignore list stays in its own form.
model::ListVersion edit_list(const ListPlace& place, const std::string& reason, SaveMode saving,
                             const std::function<void(Entries&)>& edit);

// The last `most` versions, newest first.
std::vector<model::ListVersion> list_log(const ListPlace& place, size_t most);

struct Acceptance {
  Entries entries;
  // How many of them are copied from lists that judged the run, and that a run with this list lacks.
  size_t carried = 0;
  // The run as it is judged with them.
  model::JudgedRun after;
};
// `notes` gives the reason, bug, owner and expiry of the new entries.
Acceptance propose_acceptance(model::Run run, const ListPlace& place, const AcceptFilter& filter,
                              const model::Expectation& notes);

// Goes through the stored runs until each entry is decided.
UsageSurvey survey_use(model::ExpectationList list, const fs::path& database_path, int runs);

}  // namespace xfail
