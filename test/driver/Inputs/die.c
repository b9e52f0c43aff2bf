// Preloaded, this kills the program just before its Nth step of replacing
// files, where N is the value of DIE_AT.

#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static void step(void) {
  static int Steps;
  if (++Steps == atoi(getenv("DIE_AT")))
    raise(SIGKILL);
}

int fsync(int File) {
  step();
  return syscall(SYS_fsync, File);
}

int rename(const char *From, const char *To) {
  step();
  return renameat(AT_FDCWD, From, AT_FDCWD, To);
}
