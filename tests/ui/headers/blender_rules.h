struct Light {
  short kind;
  void *data;
};

struct Counter {
  long count;
};
