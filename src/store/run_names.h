#pragma once

#include "model/run.h"
#include "store/database.h"
#include "store/earlier_results.h"

// What a name of a stored run stands for, on the command line and in the server's routes.
namespace store {

class UnknownRun : public sys::Error {
 public:
  using Error::Error;
};

// NAME, if the text is "branch=NAME".
std::optional<std::string> branch_named_by(std::string_view name);

inline constexpr std::string_view kPrevious = "previous";
inline constexpr std::string_view kLastGreen = "last-green";

// `latest`, `previous` or `last-green`, which no run can have as its id.
bool is_reserved_name(std::string_view name);
// Whether the run that it stands for depends on the run that it is compared with.
bool is_relative_name(std::string_view name);

struct Location {
  std::string id;
  // Empty if the run came without one. It may be gone, or hold another run by now.
  fs::path directory;
};

// What `latest` means. A developer wants the run that they started last, even if it was killed; a team
// wants the newest result that is no pull request's. Neither is ever a repro.
enum class Latest { started, published };

// Takes an id or part of one, `latest`, `previous`, `last-green`, or `branch=NAME` for that branch's newest
// run that is no pull request. Beside a compared run, `previous` and `last-green` are its store::earlier_run.
// Throws UnknownRun if it names none, and sys::Error if it fits several.
Location locate_run(const Database& database, const std::string& name, Latest latest,
                    const ComparedRun& compared = {});

// Beside another run, `branch=NAME` stands for that branch's earlier_results. Nothing for any other name, or
// with no run to compare. Throws UnknownRun if the branch has none.
std::optional<model::Run> results_of_branch(const Database& database, const std::string& name,
                                            const ComparedRun& compared);

}  // namespace store
