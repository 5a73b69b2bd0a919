/* Wraps the write lock as a tracing tool does, and says when a thread has to wait. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

typedef int lock_function(pthread_rwlock_t*);

static int trace_wait(lock_function* real_lock, pthread_rwlock_t* lock) {
  dprintf(STDOUT_FILENO, "tracer: waiting\n");
  return real_lock(lock);
}

int pthread_rwlock_wrlock(pthread_rwlock_t* lock) {
  if (pthread_rwlock_trywrlock(lock) == 0) return 0;
  return trace_wait((lock_function*)dlsym(RTLD_NEXT, "pthread_rwlock_wrlock"), lock);
}
