static int twice(int value) {
  int doubled = value * 2; /* body of twice */
  return doubled;
}
