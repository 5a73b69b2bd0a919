#pragma once

#include "pages/run_view.h"
#include "server/request.h"
#include "store/dashboard.h"
#include "store/earlier_results.h"

// What each page shows, as the JSON that the API gives; docs/reference/api.md lists the parameters and the
// keys.
namespace server {

using codec::Json;
using store::Database;

Json overview_view(const Database& database, const Request& request);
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
Json run_row_json(const store::RunRow& run);
// With every key, also where it is empty.
Json configuration_json(const model::Configuration& configuration);

// From the parameters `offset` and `limit`.
pages::Slice slice_of(const Request& request, size_t usual_limit);
// Says which part of a list a view holds, and how to ask for its neighbours.
Json paging_json(const Request& request, pages::Slice slice, size_t total);

}  // namespace server
