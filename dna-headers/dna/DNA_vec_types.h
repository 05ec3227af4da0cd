#pragma once

/** A point or a direction in a plane. */
typedef struct vec2f {
  float x, y;
} vec2f;

/** A point or a direction in space. */
typedef struct vec3f {
  float x, y, z;
} vec3f;

/** A position or a size in whole pixels. */
typedef struct vec2i {
  int x, y;
} vec2i;
