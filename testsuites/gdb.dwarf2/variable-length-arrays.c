static int fill(int count) {
  int squares[count];
  int grid[2][count];
  for (int i = 0; i < count; ++i) {
    squares[i] = i * i;
    grid[0][i] = i;
    grid[1][i] = -i;
  }
  return squares[count - 1] + grid[1][1]; /* arrays filled */
}

int main(void) { return fill(3) + fill(5) != 18; }
