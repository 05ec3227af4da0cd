/* A seed for fuzzing: the C++ that Blender's rules understand. */
#pragma once
namespace blender {
enum class Kind : int8_t { A = 0, B = 1 << 1 };
struct ListBase { void *first, *last; };
#
#
struct Skipped { long x; };
struct Lamp {
  DNA_DEFINE_CXX_METHODS(Lamp)
  ListBaseT<struct Lamp> children = {nullptr, nullptr};
  float color[3] = {1.0f, .5f, 2e-1};
  int old DNA_DEPRECATED;
  char name[/*MAX_NAME*/ 7] = "lamp";
  char _pad[1] = {};
#ifdef __cplusplus
  int size() const { return 1; }
#endif
};
}
