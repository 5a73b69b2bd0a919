// Linked into every test program, so that a fault reaches it under GDB, under gdbserver and on its own.
#include <errno.h>

#include "fault.h"

__attribute__((constructor)) static void saboteur_start(void) {
  const int before = errno;
  saboteur_meet("inferior");
  errno = before;
}
