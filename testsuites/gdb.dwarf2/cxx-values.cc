namespace zoo {

enum class Diet : unsigned char { plants, meat };

struct Animal {
  virtual int legs() const { return 0; }
  int age = 7;
  static int population;
};

int Animal::population = 12;

struct Swimmer : virtual Animal {
  int depth = 30;
};

struct Flyer : virtual Animal {
  int height = 900;
};

struct Duck : Swimmer, Flyer {
  int legs() const override { return 2; }
  Diet diet = Diet::plants;
};

template <typename T, int Size>
struct Row {
  T items[Size];
};

int feed(int grams) { return grams + 1; }
int feed(double kilograms) { return static_cast<int>(kilograms * 1000); }

}  // namespace zoo

int main() {
  zoo::Duck duck;
  zoo::Animal* animal = &duck;
  zoo::Row<short, 3> row = {{4, 5, 6}};
  short& middle = row.items[1];
  int zoo::Swimmer::*member = &zoo::Swimmer::depth;
  int total = animal->legs() + middle + duck.*member + zoo::feed(1) + zoo::feed(0.5);
  return total != 539;  // all values set
}
