#define BASE 40
#define ADD(a, b) ((a) + (b))
