enum colour { RED, GREEN = 5, BLUE };

struct point {
  int x;
  int y;
};

typedef struct {
  const char* name;
  struct point corners[2];
  enum colour colour;
  struct {
    unsigned visible : 1;
    signed depth : 4;
    unsigned layer : 9;
  } flags;
  union {
    double real;
    long long bits;
  } weight;
} shape_t;

shape_t square = {"square", {{1, 2}, {5, 6}}, BLUE, {1, -3, 17}, {2.5}};

int area(const shape_t* shape, int scale) {
  static int calls;
  int width = shape->corners[1].x - shape->corners[0].x;
  int height = shape->corners[1].y - shape->corners[0].y;
  int result = width * height * scale;
  ++calls;
  return result; /* all values set */
}

int main(void) { return area(&square, 3) != 48; }
