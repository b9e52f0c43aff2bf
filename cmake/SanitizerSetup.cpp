// Linked into each program of a sanitized build.

#include <sys/resource.h>

// The sanitizers and the linker choose these names.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {

const char *__asan_default_options() {
  return
      // The allocator in LLVM's headers poisons its slabs when compiled here,
      // and its uninstrumented copy in LLVM's library hands them out as is.
      "allow_user_poisoning=0:"
      // A failed assertion or a fault yields a report too, even in a worker,
      // which has a handler of its own.
      "handle_abort=1:handle_sigill=1:handle_segv=2";
}

const char *__ubsan_default_options() { return "print_stacktrace=1"; }

int __real_setrlimit(int Resource, const rlimit *Limit);

/// ASan's shadow memory alone is past any limit that a worker sets.
int __wrap_setrlimit(int Resource, const rlimit *Limit) {
  return Resource == RLIMIT_DATA ? 0 : __real_setrlimit(Resource, Limit);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
