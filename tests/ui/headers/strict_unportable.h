#include <stdint.h>

typedef struct Bad {
  long count;
  size_t length;
  unsigned visible : 1;
  union {
    int whole;
    float real;
  } either;
  Vectr position;
  int count;
  char tail[];
  float aligned __attribute__((aligned(16)));
} Bad;

struct Vector {
  float x, y;
};

struct Vector {
  int x;
};
