#pragma once

#include "model/event.h"
#include "store/database.h"
#include "subject/survey.h"

// Lets a job whose inputs have not changed stand on its earlier result. Every run stores its jobs' keys, so
// that any later one can use them.
namespace live {

// A hash of all that a job's result can depend on. `test` is the digest of its own files, which stands in for
// that of all test files. When in doubt, a job has no key.
std::optional<std::string> reuse_key(const model::Subject& subject, const model::Job& job,
                                     const std::optional<std::string>& test);

// Adds the earlier attempt of each such job to the run, if it is passed, skipped or expected there too.
void take_earlier_results(const store::Database& database, const subject::Survey& survey, model::Run& run,
                          const fs::path& directory, const model::Listener& listener);

// Forgets the keys of jobs that went wrong. Keeps those of the others if this process made every attempt.
enum class AttemptsSeen { all, part };
void remember_results(const store::Database& database, const subject::Survey& survey,
                      const model::JudgedRun& judged, AttemptsSeen seen);

}  // namespace live
