#if __BYTE_ORDER == __BIG_ENDIAN
#endif
#pragma pack(pop, never)

struct V {
  float x;
  V(float half) : x(2 * half) {}
};

struct Members {
  _Atomic(int) a;
  _Atomic int b;
  typeof(int) c;
  decltype(c) (*d)();
  int (Members::*e)();
  int Members::*f;
  khash_t(str) *g;
  unsigned vec(4) h;
  float _Complex i;
  int_fast16_t j;
  V k = V(1);
};
