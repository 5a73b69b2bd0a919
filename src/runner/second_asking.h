#pragma once

#include "runner/attempt_task.h"

namespace runner {

// Makes one attempt of a job. A skip is believed only if the job's last run had it too, or if the file skips
// the same when it is run once more; otherwise that second process is the attempt.
AttemptOutcome run_attempt(const RunContext& context, const Assignment& assignment,
                           const OnActivity& on_activity);

}  // namespace runner
