#include "line-table.h"

static int generated(void);

int main(void) {
  int total = 1; /* first statement */
  /* no code here */
  total += 2;           /* second statement */
  total = twice(total); /* call into the header */
  total += generated(); /* call generated code */
  return total != 15;
}

#line 500 "grammar.y"
static int generated(void) { return 9; }
