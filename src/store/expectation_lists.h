#pragma once

#include <array>
#include <functional>

#include "model/run.h"
#include "store/database.h"

namespace store {

struct ChangeNote {
  double time = 0;
  std::string author;
  std::string reason;
};

// A list's file has a log of its own, apart from that of the database's list with the same name.
enum class ListHome { database, file };
constexpr auto names_of(ListHome /*tag*/) { return std::array{"database", "file"}; }

// Of the database's own lists.
std::optional<model::ExpectationList> newest_list(const Database& database, const std::string& name);

// Logs the versions that `make` gives, oldest first, but not one that is already its list's newest. Other
// writers wait meanwhile, so that a list that `make` has read is still the newest when its successor is
// saved.
using Versions = std::vector<std::pair<model::ExpectationList, ChangeNote>>;
void save_versions(const Database& database, ListHome home, const std::function<Versions()>& make);

struct LoggedVersion {
  std::string version;
  ChangeNote note;
};
// Newest first.
std::vector<LoggedVersion> log_of_list(const Database& database, const std::string& name, ListHome home);
// The version must be in the database.
model::ExpectationList load_list(const Database& database, const std::string& name,
                                 const std::string& version);
// Those of the database's own lists.
sys::Strings list_names(const Database& database);

// Gives each stored run that is not a repro, with its plan but no attempts or entries, newest first, until
// `visit` says false.
void visit_run_headers(const Database& database, const std::function<bool(model::Run)>& visit);

}  // namespace store
