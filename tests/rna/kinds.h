#include <stdint.h>

#define MAX_LEVEL 9
typedef enum { LAYER_NONE = 0, LAYER_FRONT = 1, LAYER_BACK = 2 } Layer;

typedef struct Point {
  char *name;
  short xy[2];
} Point;

typedef struct Shape {
  /** How detailed it is. */
  int level = 3;
  signed char flag;
  Layer layers;
  int mode = 2;
  float matrix[2][2];
  int shown[2];
  Point corners[2];
  Point *outline;
  void *owner;
  uint64_t serial;
  unsigned updates;
  char tags[2][4];
  Tight tight;
} Shape;
