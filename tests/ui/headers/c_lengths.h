#define MAX_NAME 64
enum { LOOP = LOOP + 1 };

struct Lengths {
  char name[MAX_NAMES];
  int none[MAX_NAME - 64];
  int broken[1 / 0];
  int looped[LOOP];
  float huge[16384];
};
