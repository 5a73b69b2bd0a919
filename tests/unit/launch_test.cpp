#include "sys/launch.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>
#include <future>

#include "support.h"

namespace {

using support::error_of;
using testing::HasSubstr;

sys::Fd memory_file() { return sys::Fd(memfd_create("test", 0)); }

std::string content_of(const sys::Fd& file) {
  lseek(file.get(), 0, SEEK_SET);
  return sys::read_some(file, sys::kMegabyte);
}

std::string output_of(sys::Launch request) {
  const sys::Fd output = memory_file();
  const sys::Fd lifeline = memory_file();
  request.isolation = sys::Isolation{output.get(), lifeline.get()};
  waitpid(sys::launch(request), nullptr, 0);
  return content_of(output);
}

// Descriptor 4 is the directory that ls reads.
std::string descriptors_of_a_child() { return output_of({.argv = {"/bin/ls", "-m", "/proc/self/fd"}}); }
constexpr const char* kOnlyItsOwn = "0, 1, 2, 3, 4\n";

// Runs the action in a thread for which, as for its children, the kernel lacks these system calls.
auto without_system_calls(const std::vector<unsigned>& numbers, auto action) {
  std::vector<sock_filter> filter = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  for (const unsigned number : numbers) {
    filter.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1));
    filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS));
  }
  filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  const sock_fprog program{static_cast<uint16_t>(filter.size()), filter.data()};
  const auto confined = [&] {
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    EXPECT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), 0);
    return action();
  };
  return std::async(std::launch::async, confined).get();
}

TEST(Launch, PassesArgumentsVariablesAndDirectory) {
  EXPECT_EQ(output_of({.argv = {"/bin/sh", "-c", R"(echo "$0|$1|$A|$HOME|$PWD" >&2; cat)", "", "\xff b"},
                       .variables = {{"A", "x=\xfe"}},
                       .directory = "/usr"}),
            "|\xff b|x=\xfe||/usr\n");
}

TEST(Launch, IsolationGivesASessionOfItsOwn) {
  const std::string stat = output_of({.argv = {"/bin/cat", "/proc/self/stat"}});
  const auto fields = sys::split(stat, ' ');
  EXPECT_EQ(fields.at(5), fields.at(0));
}

TEST(Launch, IsolationIgnoresAndBlocksNoSignal) {
  const auto before = std::signal(SIGHUP, SIG_IGN);
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  const std::string masks = output_of({.argv = {"/bin/grep", "-E", "Sig(Blk|Ign)", "/proc/self/status"}});
  pthread_sigmask(SIG_UNBLOCK, &blocked, nullptr);
  (void)std::signal(SIGHUP, before);
  EXPECT_EQ(masks, "SigBlk:\t0000000000000000\nSigIgn:\t0000000000000000\n");
}

TEST(Launch, LeaksNoDescriptorAlsoOnAnOldKernel) {
  const sys::Fd low = memory_file();
  const sys::Fd middle = memory_file();
  const sys::Fd high(fcntl(low.get(), F_DUPFD, 200));
  EXPECT_EQ(descriptors_of_a_child(), kOnlyItsOwn);
  EXPECT_EQ(without_system_calls({SYS_close_range, SYS_pidfd_open}, descriptors_of_a_child), kOnlyItsOwn);
}

TEST(Launch, WorksFromManyThreads) {
  const auto start_many = [] {
    for (int i = 0; i < 10; ++i) {
      EXPECT_EQ(descriptors_of_a_child(), kOnlyItsOwn);
      EXPECT_NE(error_of([] { sys::launch({.argv = {"/no/program"}}); }), "");
    }
  };
  std::vector<std::future<void>> threads(16);
  for (auto& thread : threads) thread = std::async(std::launch::async, start_many);
  for (auto& thread : threads) thread.get();
}

TEST(Launch, NamesTheCauseOfAFailureAndLeavesNoChild) {
  EXPECT_EQ(error_of([] { output_of({.argv = {"/no/program"}}); }),
            "cannot start /no/program: No such file or directory");
  EXPECT_EQ(error_of([] { sys::launch({.argv = {"/usr"}}); }), "cannot start /usr: Permission denied");
  EXPECT_THAT(error_of([] { sys::launch({.argv = {"/bin/sh"}, .directory = "/dev/null"}); }),
              HasSubstr("Not a directory"));
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

TEST(Launch, RunsNoExitHandlerAfterAFailure) {
  static std::atomic<int>* runs = nullptr;
  runs = new (mmap(nullptr, sizeof *runs, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0))
      std::atomic<int>(0);
  ASSERT_EQ(std::atexit([] { ++*runs; }), 0);
  EXPECT_NE(error_of([] { sys::launch({.argv = {"/no/program"}}); }), "");
  EXPECT_EQ(*runs, 0);
}

TEST(Launch, TellsWhetherAChildCanBeTraced) {
  EXPECT_TRUE(sys::can_trace_a_child());
  EXPECT_FALSE(without_system_calls({SYS_ptrace}, sys::can_trace_a_child));
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

}  // namespace
