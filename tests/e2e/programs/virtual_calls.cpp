struct Shape {
  virtual int sides() const = 0;
};
struct Triangle : Shape {
  int sides() const override { return 3; }
};
struct Square : Shape {
  int sides() const override { return 4; }
};

extern "C" __attribute__((noinline)) int count_sides(const Shape& shape) { return shape.sides(); }

int main() {
  int sides = 0;
  for (int i = 0; i < 5; ++i) sides += i < 2 ? count_sides(Triangle()) : count_sides(Square());
  return sides == 18 ? 0 : 1;
}
