// Preloaded by on-mock-gpus. It answers just enough of the amdgpu driver's calls for the real ROCr to start
// and list a made-up topology. It runs no kernel: a dispatch never ends, as on a hung GPU.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/kfd_ioctl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

int amdgpu_device_initialize(int fd, unsigned* major, unsigned* minor, void** device) {
  *device = (void*)(long)fd;
  return 0;
}
int amdgpu_device_deinitialize(void* device) { return 0; }
int amdgpu_device_get_fd(void* device) { return dup((int)(long)device); }
const char* amdgpu_get_marketing_name(void* device) { return "Mock GPU"; }
int amdgpu_query_gpu_info(void* device, void* info) { return 0; }
int amdgpu_query_info(void* device, unsigned what, unsigned size, void* value) {
  memset(value, 1, size);
  return 0;
}

static int failure(int number) {
  errno = number;
  return -1;
}

// A render node with the sticky bit stands for one that a cgroup denies.
int open(const char* path, int flags, ...) {
  va_list list;
  va_start(list, flags);
  const unsigned mode = va_arg(list, unsigned);
  va_end(list);
  struct stat file;
  if (strstr(path, "/dev/dri/") && stat(path, &file) == 0 && (file.st_mode & S_ISVTX)) return failure(EPERM);
  return syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}
int open64(const char* path, int flags, ...) __attribute__((alias("open")));

static void list_apertures(struct kfd_ioctl_get_process_apertures_new_args* args) {
  struct kfd_process_device_apertures* out = (void*)args->kfd_process_device_apertures_ptr;
  unsigned count = 0;
  for (int node = 1; count < args->num_of_nodes && node < 64; ++node) {
    char path[80];
    sprintf(path, "/sys/class/kfd/kfd/topology/nodes/%d/gpu_id", node);
    if (access(path, R_OK) != 0) continue;
    out[count++] = (struct kfd_process_device_apertures){.lds_base = 1ull << 48,
                                                         .lds_limit = (1ull << 48) + 0xffffffff,
                                                         .scratch_base = 2ull << 48,
                                                         .scratch_limit = (2ull << 48) + 0xffffffff,
                                                         .gpuvm_base = 0x1000000,
                                                         .gpuvm_limit = (1ull << 47) - 1,
                                                         .gpu_id = 1000 + node};
  }
  args->num_of_nodes = count;
}

static void read_clocks(struct kfd_ioctl_get_clock_counters_args* args) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  args->system_clock_freq = 1000000000;
  args->system_clock_counter = now.tv_sec * args->system_clock_freq + now.tv_nsec;
  args->gpu_clock_counter = args->cpu_clock_counter = args->system_clock_counter;
}

// A debugger may attach, and never hears of anything. MOCK_KFD_DEBUG_ERRNO refuses it instead.
static int debug(struct kfd_ioctl_dbg_trap_args* args) {
  const char* refusal = getenv("MOCK_KFD_DEBUG_ERRNO");
  if (refusal) return failure(atoi(refusal));
  if (args->op == KFD_IOC_DBG_TRAP_QUERY_DEBUG_EVENT) return failure(EAGAIN);
  if (args->op == KFD_IOC_DBG_TRAP_ENABLE) memset((void*)args->enable.rinfo_ptr, 0, args->enable.rinfo_size);
  if (args->op == KFD_IOC_DBG_TRAP_GET_DEVICE_SNAPSHOT) args->device_snapshot.num_devices = 0;
  if (args->op == KFD_IOC_DBG_TRAP_GET_QUEUE_SNAPSHOT) args->queue_snapshot.num_queues = 0;
  return 0;
}

#define CALL(name) _IOC_NR(AMDKFD_IOC_##name)
#define ARGS(type) ((struct kfd_ioctl_##type##_args*)argument)

static void nap(int signal_number) { usleep(500000); }

// The runtime spins while it waits for a queue. This makes it sleep for most of that time, so that many
// programs can hang side by side. Debuggers pass the signal on in silence.
static void spin_slowly(void) {
  signal(SIGVTALRM, nap);
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_interval.tv_usec = 5000, .it_value.tv_usec = 200000},
            NULL);
}

static int answer(unsigned call, void* argument) {
  static int serial;
  switch (call) {
    case CALL(DBG_TRAP): return debug(argument);
    case CALL(GET_VERSION):
      ARGS(get_version)->major_version = 1;
      ARGS(get_version)->minor_version = 18;
      break;
    case CALL(GET_PROCESS_APERTURES_NEW): list_apertures(argument); break;
    case CALL(ALLOC_MEMORY_OF_GPU):
      ARGS(alloc_memory_of_gpu)->handle = ++serial;
      ARGS(alloc_memory_of_gpu)->mmap_offset = 0;
      break;
    case CALL(MAP_MEMORY_TO_GPU):
      ARGS(map_memory_to_gpu)->n_success = ARGS(map_memory_to_gpu)->n_devices;
      break;
    case CALL(UNMAP_MEMORY_FROM_GPU):
      ARGS(unmap_memory_from_gpu)->n_success = ARGS(unmap_memory_from_gpu)->n_devices;
      break;
    case CALL(CREATE_EVENT):
      ARGS(create_event)->event_id = ARGS(create_event)->event_slot_index = ++serial % 4096;
      ARGS(create_event)->event_page_offset = 0;
      break;
    case CALL(CREATE_QUEUE):
      ARGS(create_queue)->queue_id = ++serial;
      ARGS(create_queue)->doorbell_offset = 0;
      if (getenv("MOCK_KFD_SPIN_SLOWLY")) spin_slowly();
      break;
    case CALL(WAIT_EVENTS):
      usleep(20000);
      ARGS(wait_events)->wait_result = KFD_IOC_WAIT_RESULT_TIMEOUT;
      break;
    case CALL(GET_CLOCK_COUNTERS): read_clocks(argument); break;
    case CALL(SET_XNACK_MODE): ARGS(set_xnack_mode)->xnack_enabled = 0; break;
    case CALL(AVAILABLE_MEMORY): ARGS(get_available_memory)->available = 1ull << 32; break;
  }
  return 0;
}

int ioctl(int fd, unsigned long request, ...) {
  va_list list;
  va_start(list, request);
  void* argument = va_arg(list, void*);
  va_end(list);
  const int for_kfd = _IOC_TYPE(request) == AMDKFD_IOCTL_BASE && _IOC_SIZE(request) != 0;
  return for_kfd ? answer(_IOC_NR(request), argument) : syscall(SYS_ioctl, fd, request, argument);
}
