#pragma once

#include <functional>

#include "model/run.h"
#include "store/database.h"

namespace store {

struct ChangeNote {
  double time = 0;
  std::string author;
  std::string reason;
};

// Makes this version the newest of its list, and logs that. Does nothing if it already is.
void save_list(const Database& database, const model::ExpectationList& list, const ChangeNote& note);
std::optional<model::ExpectationList> newest_list(const Database& database, const std::string& name);

// Saves the versions that `make` gives, oldest first. Other writers wait meanwhile, so that a list that
// `make` has read is still the newest when its successor is saved.
using Versions = std::vector<std::pair<model::ExpectationList, ChangeNote>>;
void save_versions(const Database& database, const std::function<Versions()>& make);

struct LoggedVersion {
  std::string version;
  ChangeNote note;
};
// Newest first.
std::vector<LoggedVersion> log_of_list(const Database& database, const std::string& name);
// The version must be in the database.
model::ExpectationList load_list(const Database& database, const std::string& name,
                                 const std::string& version);
sys::Strings list_names(const Database& database);

// Gives each stored run that is not a repro, with its plan but no attempts or entries, newest first, until `visit` says false.
void visit_run_headers(const Database& database, const std::function<bool(model::Run)>& visit);

}  // namespace store
