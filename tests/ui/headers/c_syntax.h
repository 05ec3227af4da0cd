#ifndef REQUIRED
#  error "REQUIRED must be defined"
#endif

struct Missing {
  int first
  int second;
};

typedef struct {
  char tag;
  int value;
} PACKED Record;

#if 1
