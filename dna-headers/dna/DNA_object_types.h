#pragma once

#include "DNA_ID.h"

/** The bits of `Object.flag`. */
enum {
  OB_SELECTED = 1 << 0,
  OB_HIDDEN = 1 << 1,
  OB_LOCKED = 1 << 2,
};

/** Something with a place in the scene. */
typedef struct Object {
  ID id;
  /** The object that this one moves with. */
  struct Object *parent;
  /** The light that it gives, if any. */
  struct Light *light;
  /** The shape that it has, if any. */
  struct Mesh *mesh;
  /** Its position, in metres. */
  float loc[3];
  /** Its XYZ Euler angles, in radians. */
  float rot[3];
  /** Its size along each axis, as a factor. */
  float scale[3] = {1.0f, 1.0f, 1.0f};
  /** The `OB_` bits. */
  int flag;
} Object;
