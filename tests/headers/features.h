#define C_LENGTH (0x2 + 1)
#define SCALE 1.5f

typedef enum { SHAPE_BOX, SHAPE_BALL = 4, SHAPE_CONE } Shape;

/* Documented in C.
 *
 *     indented, but not a doctest
 */
typedef struct {
  float weight = SCALE; /* In kilograms. */
  Shape shape = SHAPE_CONE;
  unsigned mask = ~0u;
  float matrix[2][2] = {1, 0, 0, 1};
  char label[SLOTS] = "ab" "c";
  Tight tight;
  Mode mode;
  int self, match;
} FromC;
