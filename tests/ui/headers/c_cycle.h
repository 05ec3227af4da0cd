struct Outer {
  struct Inner inner;
};

struct Inner {
  struct Outer outer[2];
};
