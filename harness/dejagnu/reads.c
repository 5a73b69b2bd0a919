/* Preloaded into Expect for a suite that has no lib/read1.c. It changes how much of a terminal's output one
   read gives: a single byte or, with READMORE, whatever comes within a hundredth of a second more. */

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((constructor)) static void spare_children(void) { unsetenv("LD_PRELOAD"); }

ssize_t read(int fd, void* buffer, size_t size) {
  if (size > 1 && isatty(fd)) {
#ifdef READMORE
    usleep(10000);
#else
    size = 1;
#endif
  }
  return syscall(SYS_read, fd, buffer, size);
}
