#pragma once

/** How every node of a list starts. Any struct that begins with `next` and `prev` can be one. */
typedef struct Link {
  struct Link *next, *prev;
} Link;

/** A node for listing a block that has no links of its own. */
typedef struct LinkData {
  struct LinkData *next, *prev;
  /** The listed block. */
  void *data;
} LinkData;

/** The two ends of a doubly linked list. Readers take the pointer size from this struct. */
typedef struct ListBase {
  void *first, *last;
} ListBase;
