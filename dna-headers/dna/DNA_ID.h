#pragma once

#include <stdint.h>

/** The bytes of an ID's name, with its code and its NUL. */
#define MAX_ID_NAME 64

/** The first member of everything that has a name and can be in a list. */
typedef struct ID {
  void *next, *prev;
  /** Two letters that tell the type, such as `OB`, and then the name. */
  char name[MAX_ID_NAME];
  /** Goes up with each edit that a cache must notice. */
  uint32_t revision;
  char _pad[4];
} ID;
