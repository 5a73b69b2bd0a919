#pragma once

#include <sys/prctl.h>
#include <unistd.h>

// Lets a debugger that is not an ancestor attach under Yama, and ends the process if none ever does.
inline void become_attachable() {
  constexpr unsigned lifetime_seconds = 300;
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
  alarm(lifetime_seconds);
}
