// Keeps the condition of an assertion in the AST, whatever NDEBUG says. Like
// the header that it wraps, this one may be included again.

#include_next <assert.h>

#undef assert
#define assert(...)                                                            \
  (static_cast<bool>(__VA_ARGS__) ? void(0) : __builtin_trap())
