#include <csignal>

#include "attachable.h"
#include "gpu.h"

volatile int frozen = 1;

void freeze(int signal_number) {
  dprintf(STDOUT_FILENO, "frozen after signal %d\n", signal_number);
  while (frozen) usleep(10000);
  dprintf(STDOUT_FILENO, "thawed\n");
  _exit(1);
}

void store_halo(int* halo, int rank) {
  *halo = rank;  // the crash
}

int main() {
  become_attachable();
  std::signal(SIGSEGV, freeze);
  store_halo(nullptr, 17);
  return 0;
}
