#pragma once

namespace sys {

// From here on SIGINT, SIGTERM and SIGHUP only ask for a stop, and a closed pipe is no signal. A third
// request ends the process at once; the supervisors then end their trees.
void catch_stop_signals();
bool stop_requested();
// When the first request came, on the steady clock.
double time_of_stop();

}  // namespace sys
