/* A seed for fuzzing: much of the C that native rules understand. */
#pragma once
#include <stdint.h>
#define JOIN(a, b) a##b
#define TEXT(a) #a
#define MEMBERS(type, ...) type __VA_ARGS__;
#define LEN (1 << 2 | 0x1u)
#if defined(LEN) && LEN * 2 > 010 % 3 || !'\n'
typedef float Row[LEN ? 3 : -1];
#elif 1
#  error "unreachable"
#else
#  undef LEN
#endif
typedef enum Mode : uint8_t { OFF, ON = ~-3, LAST = (int)sizeof(short) / 1 } Mode;
#pragma pack(push, 2)
/** Packed. */
typedef struct Inner {
  char tag; ///< One letter.
  unsigned long long JOIN(to, tal);
} Inner;
#pragma pack(pop)
struct __attribute__((aligned(8))) Outer {
  MEMBERS(const int16_t, a, b[2][LAST])
  Row rows[sizeof(Inner)];
  Inner inner, *next, **all;
  void (*call)(int, char *);
  Mode mode;
  _Bool on;
};
