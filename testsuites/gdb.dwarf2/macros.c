#include "macros.h"

volatile int sink;

int main(void) {
#define STAGE 1
  sink = ADD(BASE, STAGE); /* first definition */
#undef STAGE
#define STAGE 2
  sink = ADD(BASE, STAGE); /* second definition */
#undef STAGE
  return 0; /* no definition */
}
