/* The version after `parts_old.h`. */
#include <stdbool.h>
#include <stdint.h>

enum Facing { NORTH, EAST, SOUTH, WEST };

union Number {
  double real;
  int whole;
};

struct Unit {
  union {
    struct {
      char low, high;
    };
    short code;
  };
  unsigned fresh : 7 = 99;
  enum Facing facing : 2;
  unsigned layer : 9;
  unsigned count : 8;
  bool visible : 1;
  int bias;
  union Number number;
  unsigned char kind;
};

struct Changed {
  union {
    int amount;
    unsigned ratio;
  };
};
