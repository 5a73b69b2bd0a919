#pragma once

#include <optional>

#include "pages/run_view.h"
#include "server/request.h"
#include "store/dashboard.h"
#include "store/earlier_results.h"
#include "store/triage.h"

// What each page shows, as the JSON that the API gives; docs/reference/api.md lists the parameters and the
// keys.
namespace server {

using codec::Json;
using store::Database;

Json overview_view(const Database& database, const Request& request);
Json triage_view(const Database& database, const Request& request);
Json runs_view(const Database& database, const Request& request);
Json test_view(const Database& database, const Request& request);
Json flaky_view(const Database& database, const Request& request);
Json expectations_view(const Database& database, const Request& request);
Json compare_view(const Database& database, const Request& request);
Json search_view(const Database& database, const Request& request);

// These are about the run that Request::run names.
Json run_view(const Database& database, const Request& request);
Json jobs_view(const Database& database, const Request& request);
Json job_view(const Database& database, const Request& request);
std::string log_text(const Database& database, const Request& request);
std::string run_document(const Database& database, const Request& request);

// What the views share.

// The run that a name of store/run_names.h stands for.
std::string run_id(const Database& database, const std::string& name,
                   const store::ComparedRun& compared = {});
// Refuses the request if the run that was loaded is not there.
model::Run required(std::optional<model::Run> run, const std::string& id);
model::JudgedRun judged_run(const Database& database, const std::string& id);
// As `dejaroc triage` gives them, with their total and each one's rank.
Json causes_json(const Database& database, store::TriageQuery query);
Json run_row_json(const store::RunRow& run);
// With every key, also where it is empty.
Json configuration_json(const model::Configuration& configuration);

// The value that a parameter names, if it is given.
template <model::NamedEnum Enum>
std::optional<Enum> choice(const Request& request, const std::string& name) {
  const std::string word = request.text(name);
  const auto value = model::from_name<Enum>(word);
  if (!value && !word.empty())
    refuse(400, R"("{}" must be one of {}, and is "{}")", name, sys::join(model::all_names<Enum>(), ", "),
           word);
  return value;
}

// From the parameters `offset` and `limit`.
pages::Slice slice_of(const Request& request, size_t usual_limit);
// Says which part of a list a view holds, and how to ask for its neighbours.
Json paging_json(const Request& request, pages::Slice slice, size_t total);

}  // namespace server
