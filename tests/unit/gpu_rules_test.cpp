#include <map>
#include <string>
#include <vector>

#include "dejagnu/gpu_use.h"
#include "gpu/debug_limits.h"
#include "judge/verdict.h"
#include "support.h"
#include "sys/files.h"

namespace {

using model::GpuLocking;
using model::GpuNeed;
using model::Status;
using model::Verdict;
using support::attempt_of;
using support::Draw;
using Files = std::map<std::string, std::string>;

constexpr const char* kPrimitives =
    "proc lock_file_acquire {path} {\n}\nproc with_lock {name body} {\n  lock_file_acquire $name\n}\n";
constexpr const char* kWrapper =
    "proc with_rocm_gpu_lock {body} {\n  with_lock $::gpu_lock_filename $body\n}\n";

// What is read of gdb.rocm/a.exp, which loads rocm.exp and goes on with the text.
dejagnu::GpuUse use_of(const std::string& text, Files files = {}, const std::string& board = "unix") {
  const sys::TempDir suite(fs::temp_directory_path());
  files.insert({{"gdb.rocm/a.exp", "load_lib rocm.exp\n" + text},
                {"lib/utils.exp", kPrimitives},
                {"lib/rocm.exp", kWrapper}});
  for (const auto& [name, content] : files) {
    sys::make_directories((suite.path() / name).parent_path());
    sys::write_file(suite.path() / name, content);
  }
  return dejagnu::GpuUseReader(suite.path()).use_of("gdb.rocm/a.exp", board);
}

TEST(GpuUse, AFileThatReachesOtherDevicesGetsThemAll) {
  const std::string loop = "for (;;) hipSetDevice (i);";
  for (const auto& [text, files] : std::vector<std::pair<std::string, Files>>{
           {"", {{"gdb.rocm/a.cpp", loop}}},
           {"", {{"gdb.rocm/a.cu", "cudaGetDeviceCount(&n);"}}},
           {"standard_testfile -child.cpp", {{"gdb.rocm/a-child.cpp", "hipMemcpyPeer (a, 0, b, 1, n);"}}},
           {"standard_testfile other.cpp", {{"gdb.rocm/other.cpp", loop}}},
           {"build $srcdir/$subdir/src/x.hip", {{"gdb.rocm/src/x.hip", loop}}},
           {"",
            {{"gdb.rocm/a.cpp", "#include \"x.h\""},
             {"gdb.rocm/x.h", "#include <y.h>\r\n#include \"x.h\""},
             {"lib/y.h", loop}}},
           {"source $srcdir/$subdir/x.exp.tcl",
            {{"gdb.rocm/x.exp.tcl", "build y.cpp"}, {"gdb.rocm/y.cpp", loop}}},
           {"load_lib x.exp\nouter",
            {{"lib/x.exp", "proc outer {} { inner }\nproc inner {} {\n  " + loop + "\n}"}}},
           {"if {[llength [find_amdgpu_devices]] < 2} return", {}},
           {"gdb_test \"set environment ROCR_VISIBLE_DEVICES=0\"", {}},
           {"gdb_test \"set env CUDA_VISIBLE_DEVICES $n\"", {}},
           {"set ::env(HIP_VISIBLE_DEVICES) 1", {}},
           {"unset -nocomplain env(ROCR_VISIBLE_DEVICES)", {}},
           {"", {{"gdb.rocm/a.c", "setenv (\"ROCR_VISIBLE_DEVICES\", name, 1);"}}}}) {
    EXPECT_EQ(use_of(text, files).need, GpuNeed::all) << text << testing::PrintToString(files);
  }
  EXPECT_EQ(use_of(loop, {}, "hip"), (dejagnu::GpuUse{GpuNeed::all, GpuLocking::unknown}));
}

TEST(GpuUse, AnyOtherFileGetsOne) {
  for (const auto& [text, files] : std::vector<std::pair<std::string, Files>>{
           {"",
            {{"gdb.rocm/a.cpp", "hipSetDevice (0); // hipSetDevice (1)\n/* x\nhipGetDeviceCount (&n) */"}}},
           {"# hipSetDevice (1)", {{"gdb.rocm/a-b.cpp", "hipSetDevice (1);"}, {"gdb.rocm/a-b.exp", ""}}},
           {"", {{"gdb.rocm/a.cpp", "#include \"util.h\""}, {"gdb.rocm/util.h", "hipGetDeviceCount (&n);"}}},
           {"load_lib x.exp", {{"lib/x.exp", "proc unused {} {\n  hipSetDevice (1)\n}"}}},
           {"set gpu $env(ROCR_VISIBLE_DEVICES)\ngdb_test \"set environment HIP_VISIBLE_DEVICES=-1\"", {}}}) {
    EXPECT_EQ(use_of(text, files).need, GpuNeed::one) << text << testing::PrintToString(files);
  }
  EXPECT_EQ(use_of("# dejaroc: host-only\nhipSetDevice (1)").need, GpuNeed::none);
}

TEST(GpuUse, OnlyAKnownLockShortensTheLease) {
  const std::string call = "with_rocm_gpu_lock {pass a}";
  const auto with_wrapper = [&](const std::string& body) {
    return use_of(call, {{"lib/rocm.exp",
                          "proc with_rocm_gpu_lock {body} {\n" + body + "\n}\nproc pool_take {} {\n}"}})
        .locking;
  };
  EXPECT_EQ(use_of(call).locking, GpuLocking::known);
  EXPECT_EQ(use_of("load_lib x.exp\ngo", {{"lib/x.exp", "proc go {} {\n" + call + "\n}"}}).locking,
            GpuLocking::known);
  EXPECT_EQ(with_wrapper("lock_file_acquire $::objdir/gpu-parallel.lock"), GpuLocking::known);
  EXPECT_EQ(with_wrapper("with_lock gpu-$n.lock $body"), GpuLocking::unknown);
  EXPECT_EQ(with_wrapper("if {$pools} pool_take else {with_lock $::gpu_lock_filename $body}"),
            GpuLocking::unknown);
  EXPECT_EQ(use_of("with_a_gpu {pass a}", {{"lib/rocm.exp", ""}}).locking, GpuLocking::unknown);
  EXPECT_EQ(use_of("# " + call).locking, GpuLocking::none);
  EXPECT_EQ(use_of("load_lib x.exp\nrequire p", {{"lib/x.exp", "gdb_caching_proc p {} {\n" + call + "\n}"}})
                .locking,
            GpuLocking::none);
}

TEST(GpuUse, NoOtherTextHidesACall) {
  const sys::TempDir suite(fs::temp_directory_path());
  sys::make_directories(suite.path() / "gdb.rocm");
  dejagnu::GpuUseReader reader(suite.path());
  EXPECT_TRUE(support::always([&](const Draw& draw) {
    sys::write_file(suite.path() / "gdb.rocm/a.exp", draw.bytes() + "\nhipSetDevice (n);\n" + draw.bytes());
    return reader.use_of("gdb.rocm/a.exp", "unix").need == GpuNeed::all;
  }));
}

TEST(DebugLimits, FollowTheKernel) {
  for (const int version : {90000, 90006, 90008, 90012, 100100, 100300, 100306})
    EXPECT_TRUE(gpu::allows_one_debugger(version)) << version;
  for (const int version : {90010, 90400, 90402, 90500, 110000, 110501, 120001, 120500})
    EXPECT_FALSE(gpu::allows_one_debugger(version)) << version;
}

model::Attempt on(const std::string& kind, const sys::Strings& lines,
                  const std::string& file = "gdb.rocm/a.exp") {
  model::Attempt attempt = attempt_of(lines, {file, "gcc"});
  attempt.gpus = {kind};
  attempt.gpu_kind = kind;
  attempt.gpus_healthy = true;
  return attempt;
}

TEST(GpuRetries, AnotherKindClearsNothing) {
  const model::Run run = support::run_of({on("gfx1100", {"FAIL: a"}), on("gfx90a", {"PASS: a"})});
  const model::JobResult job = judge::judge(run).jobs.at(0);
  EXPECT_EQ(job.status, Status::failed);
  EXPECT_EQ(job.finding, "fails on gfx1100, passes on gfx90a");
}

TEST(GpuRetries, AJobFailsWhileTheLastAttemptOnSomeKindFailed) {
  EXPECT_TRUE(support::always([](const Draw& draw) {
    std::vector<model::Attempt> attempts;
    std::map<std::string, bool> last_failed;
    for (int left = 1 + draw.below(6); left > 0; --left) {
      const auto kind = draw.one_of<std::string>({"gfx90a", "gfx1100", "sm_90"});
      last_failed[kind] = draw.below(2) == 0;
      attempts.push_back(on(kind, {last_failed[kind] ? "FAIL: a" : "PASS: a"}));
    }
    const model::Run run = support::run_of(attempts);
    const model::JobResult job = judge::judge(run).jobs.at(0);
    const bool failed = std::ranges::any_of(last_failed, [](const auto& kind) { return kind.second; });
    return (job.status == Status::failed) == failed && last_failed[job.deciding->gpu_kind] == failed;
  }));
}

// GPU jobs are required, and an entry declares the skip "optimized".
model::Run gated(std::vector<model::Attempt> attempts) {
  model::Run run = support::run_of(std::move(attempts));
  run.policy = {.gpu_required = true, .declared_skips_pass = true};
  run.expectations = {
      {.entries = {{.file = "gdb.rocm/*", .checks = {"optimized"}, .expect = model::Expect::unsupported}}}};
  for (auto& job : run.plan) job.gpu = GpuNeed::one;
  return run;
}

Verdict verdict_of(const model::Run& run) { return judge::judge(run).verdict; }

TEST(GpuGate, OnlyDeclaredSkipsAreExcused) {
  const auto declared = on("gfx90a", {"UNSUPPORTED: optimized"});
  EXPECT_EQ(verdict_of(gated({declared})), Verdict::pass);
  for (const sys::Strings& lines : std::vector<sys::Strings>{{},
                                                             {"UNSUPPORTED: no device"},
                                                             {"UNSUPPORTED: optimized", "UNTESTED: other"},
                                                             {"PASS: host", "UNSUPPORTED: no device"}})
    EXPECT_EQ(verdict_of(gated({declared, on("gfx90a", lines, "gdb.rocm/b.exp")})), Verdict::incomplete);
  model::Run run = gated({declared});
  run.plan.push_back({{"gdb.rocm/b.exp", "gcc"}, GpuNeed::one, "left out by a flag"});
  EXPECT_EQ(verdict_of(run), Verdict::incomplete);
}

TEST(GpuGate, APassOutsideTheLockAnswersOnlyForItself) {
  model::Run run = gated({on("gfx90a", {"PASS: a"})});
  EXPECT_EQ(verdict_of(run), Verdict::pass);
  run.attempts[0].gpus_healthy = false;
  EXPECT_EQ(verdict_of(run), Verdict::incomplete);

  run = gated({on("gfx90a", {"PASS: a"}), on("gfx90a", {"UNSUPPORTED: no GPU support"}, "gdb.rocm/b.exp")});
  run.attempts[0].passes_on_gpu = 1;
  EXPECT_EQ(verdict_of(run), Verdict::pass);
  run.plan[0].locking = GpuLocking::none;
  EXPECT_EQ(verdict_of(run), Verdict::incomplete);
}

}  // namespace
