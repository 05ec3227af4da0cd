/* An early version of some structs with bit-fields and unions. `parts_new.h` is the next. */
#include <stdbool.h>
#include <stdint.h>

enum Facing { NORTH, EAST, SOUTH, WEST };

union Number {
  int whole;
  double real;
};

struct Unit {
  unsigned char kind;
  bool visible : 1;
  unsigned layer : 5 = 3;
  enum Facing facing : 2;
  int bias : 20;
  unsigned char count;
  union Number number;
  union {
    short code;
    struct {
      char low, high;
    };
  };
  int tail[];
};

struct Flags {
  unsigned a : 3, b : 11;
  int64_t c : 40;
};

struct Link {
  union {
    struct Flags *flags;
    uint8_t tag;
  };
};

struct Changed {
  union {
    int amount;
    float ratio;
  };
};

struct Wide {
  _Alignas(64) float lanes[4];
};

struct __attribute__((packed)) Squeezed {
  char tag;
  struct Wide wide;
  union Number number;
};
