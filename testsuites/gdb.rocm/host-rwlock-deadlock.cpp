#include <pthread.h>

#include "attachable.h"
#include "gpu.h"

pthread_rwlock_t queue_lock = PTHREAD_RWLOCK_INITIALIZER;
pthread_rwlock_t memory_lock = PTHREAD_RWLOCK_INITIALIZER;
pthread_barrier_t each_holds_one;

void take_both(pthread_rwlock_t* held, pthread_rwlock_t* wanted) {
  pthread_rwlock_wrlock(held);
  pthread_barrier_wait(&each_holds_one);
  pthread_rwlock_wrlock(wanted);
}

void* worker(void*) {
  take_both(&memory_lock, &queue_lock);
  return nullptr;
}

int main() {
  become_attachable();
  pthread_barrier_init(&each_holds_one, nullptr, 2);
  pthread_t thread;
  pthread_create(&thread, nullptr, worker, nullptr);
  take_both(&queue_lock, &memory_lock);
  return 0;
}
