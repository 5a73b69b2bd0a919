#include "gpu/devices.h"

#include <random>

#include "doctor/machine_checks.h"
#include "gpu/amd_runtime.h"
#include "gpu/leases.h"
#include "gpu/probe.h"
#include "support.h"

namespace {

using model::Severity;
using testing::ElementsAre;
using testing::HasSubstr;

// The kernel's files for a CPU node and four GPUs, of which the job may not open the second.
class Node : public testing::Test {
 protected:
  Node() {
    put("sys/class/kfd/kfd/topology/nodes/0/properties", "cpu_cores_count 64\nsimd_count 0\n");
    for (int n = 1; n <= 4; ++n) {
      put(fmt::format("sys/class/kfd/kfd/topology/nodes/{}/properties", n),
          fmt::format("simd_count 440\ngfx_target_version {}\ndrm_render_minor {}\nunique_id {}\n",
                      n < 4 ? 90010 : 110000, 127 + n, 160 + n));
      if (n != 2) put(fmt::format("dev/dri/renderD{}", 127 + n), "");
    }
    put("dev/kfd", "");
    put("sys/class/drm/renderD128/device/product_name", "Instinct MI210\n");
    put("sys/module/amdgpu/version", "6.10.5\n");
  }

  void put(const std::string& name, std::string_view text) {
    sys::make_directories((root.path() / name).parent_path());
    sys::write_file(root.path() / name, text);
  }

  sys::Strings visible(const sys::Variables& variables) {
    sys::Strings ids;
    for (const auto& gpu : gpu::visible_gpus(variables, root.path())) ids.push_back(gpu.id);
    return ids;
  }

  sys::TempDir root;
};

TEST_F(Node, DevicesComeFromTheTopology) {
  const auto gpus = gpu::visible_gpus({}, root.path());
  EXPECT_EQ(gpus.at(0), (model::Gpu{"0", model::Vendor::amd, "GPU-00000000000000a1", "Instinct MI210",
                                    "gfx90a", "6.10.5", "", "renderD128"}));
  EXPECT_EQ(gpu_kind(gpus), "gfx1100+gfx90a");
  EXPECT_EQ(gpus.size(), 3);
}

// The answers are those of ROCm 7.2, as tests/rocm shows.
TEST_F(Node, ListsAreReadAsTheRuntimeReadsThem) {
  const std::string rocr = "ROCR_VISIBLE_DEVICES";
  const std::string hip = "HIP_VISIBLE_DEVICES";
  const std::string cuda = "CUDA_VISIBLE_DEVICES";
  const std::vector<std::pair<sys::Variables, std::string>> cases = {
      {{{rocr, "2,gpu-00000000000000A3"}}, "2 1"},
      {{{rocr, "0,9,1"}}, "0"},
      {{{rocr, "1,1,0"}}, "1"},
      {{{rocr, "0x1, 02 ,+0"}}, "1 2 0"},
      {{{rocr, "0,"}}, "0"},
      {{{rocr, "0,,1"}}, ""},
      {{{rocr, "0,1,2,,"}}, "0 1 2"},
      {{{rocr, "GPU-0"}}, ""},
      {{{rocr, "-1"}}, ""},
      {{{rocr, ""}}, ""},
      {{{hip, "1,1,0"}}, "1 0"},
      {{{hip, "0, 1"}}, "0"},
      {{{hip, "01"}}, ""},
      {{{hip, "GPU-0"}}, "0"},
      {{{hip, "gpu-00000000000000a3"}}, ""},
      {{{hip, ""}, {cuda, "1"}}, ""},
      {{{hip, "2"}, {cuda, "1"}}, "2"},
      {{{"GPU_DEVICE_ORDINAL", "1"}}, "0 1 2"},
      {{{rocr, "1,2"}, {hip, "1"}}, "2"},
      {{{rocr, "1,2"}, {cuda, "1,2"}}, "2"},
      {{{rocr, "1,2"}, {cuda, "1,2"}, {"SLURM_JOB_ID", "7"}}, "1 2"}};
  for (const auto& [variables, ids] : cases)
    EXPECT_EQ(sys::join(visible(variables), " "), ids) << testing::PrintToString(variables);
}

TEST_F(Node, AnyListGivesDistinctDevicesThatPinningKeeps) {
  const sys::Strings entries = {"0", "1",  "2",   "3", "-1", "", " ", "GPU-", "GPU-00000000000000a3",
                                "g", "0x", "\xff"};
  std::mt19937 random(15);
  for (int round = 0; round < 200; ++round) {
    sys::Variables variables;
    for (const char* name : {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"}) {
      sys::Strings list(random() % 4);
      for (auto& entry : list) entry = entries[random() % entries.size()];
      if (!list.empty()) variables[name] = sys::join(list, ",");
    }
    const auto gpus = gpu::visible_gpus(variables, root.path());
    for (const auto& one : gpus) EXPECT_EQ(std::ranges::count(gpus, one), 1);
    gpu::pin(gpus, variables);
    EXPECT_EQ(gpu::visible_gpus(variables, root.path()), gpus);
  }
}

TEST_F(Node, AnOverrideGivesTheTarget) {
  const auto kind = [&](const sys::Variables& variables) {
    return gpu_kind(gpu::visible_gpus(variables, root.path()));
  };
  EXPECT_EQ(kind({{"HSA_OVERRIDE_GFX_VERSION", "10.3.0"}}), "gfx1030");
  // The kernel's node 4 is the runtime's node 3, since it skips one.
  EXPECT_EQ(kind({{"HSA_OVERRIDE_GFX_VERSION_3", "9.0.10"}}), "gfx90a");
  EXPECT_EQ(kind({{"HSA_OVERRIDE_GFX_VERSION", "9.4.2"}, {"HSA_OVERRIDE_GFX_VERSION_1", "9.0.8"}}),
            "gfx908+gfx942");
  for (const char* wrong : {"", "gfx1030", "9.0.a", "10.3", "10.3.0 ", "64.0.0"}) {
    const auto found = gpu::amd_devices({{"HSA_OVERRIDE_GFX_VERSION", wrong}}, root.path());
    EXPECT_THAT(found.visible, ElementsAre()) << wrong;
    EXPECT_THAT(found.blockage, HasSubstr("not a version such as 10.3.0"));
  }
}

TEST_F(Node, OneRenderNodeThatCannotBeOpenedHidesAll) {
  // Not even root can open a directory for writing.
  fs::create_directory(root.path() / "dev/dri/renderD129");
  EXPECT_THAT(visible({{"ROCR_VISIBLE_DEVICES", "0"}}), ElementsAre());
  const auto found = doctor::check_gpus({{}, root.path()}, {}, Severity::problem);
  EXPECT_THAT(found.at(1).finding, HasSubstr("renderD129 cannot be opened"));
  EXPECT_EQ(found.at(2).finding,
            "/dev/dri/renderD129 cannot be opened, which hides every GPU from the runtime");
}

TEST_F(Node, ThereIsNoGpuWithoutKfd) {
  fs::remove(root.path() / "dev/kfd");
  EXPECT_THAT(visible({}), ElementsAre());
}

TEST_F(Node, APartitionHasOneLockWhateverElseIsVisible) {
  const std::string first = "sys/class/kfd/kfd/topology/nodes/1/properties";
  put(first, "simd_count 440\ngfx_target_version 90010\ndrm_render_minor 128\nunique_id 163\n");
  const auto host = gpu::visible_gpus({}, root.path());
  EXPECT_NE(gpu::lock_name(host.at(0)), gpu::lock_name(host.at(1)));
  EXPECT_THAT(gpu::choose_gpus(host, {"GPU-00000000000000a3"}, {}), ElementsAre(host[0], host[1]));
  // A cgroup hides a node's properties too.
  put(first, "");
  EXPECT_EQ(gpu::lock_name(gpu::visible_gpus({}, root.path()).at(0)), gpu::lock_name(host.at(1)));
}

TEST(Probe, ItsComplaintNamesTheStepAndTheCause) {
  const auto complaint = [](const std::string& text) {
    return gpu::probe_complaint({.exit = {.code = 1}, .text = text});
  };
  EXPECT_EQ(complaint("\nfan stopped\nbye\n"), "exited with status 1: fan stopped");
  EXPECT_EQ(
      complaint("probe step: starting\nWarning: x\nprobe step: allocating\nWarning: y\nout of memory\n\n"),
      "exited with status 1 while allocating: out of memory");
  EXPECT_EQ(complaint("probe step: waiting\nHW Exception by GPU node-2 reason :GPU Hang\nAborted\n"),
            "exited with status 1 while waiting: HW Exception by GPU node-2 reason :GPU Hang");
  EXPECT_EQ(
      gpu::probe_complaint({.timed_out = true, .text = "probe step: starting\nnoise\nprobe step: waiting\n"}),
      "did not end within its time limit while waiting");
}

TEST_F(Node, PinningLeavesOneListOfDevices) {
  sys::Variables variables = {{"ROCR_VISIBLE_DEVICES", "1,2"}, {"HIP_VISIBLE_DEVICES", "1"}};
  const auto gpus = gpu::visible_gpus(variables, root.path());
  EXPECT_THAT(support::error_of([&] { gpu::choose_gpus(gpus, {"1"}, variables); }),
              HasSubstr("may use are: 2"));
  gpu::pin(gpus, variables);
  EXPECT_EQ(variables, (sys::Variables{{"ROCR_VISIBLE_DEVICES", "2"}}));
}

TEST_F(Node, TheDoctorReadsTheMachine) {
  put("proc/sys/kernel/yama/ptrace_scope", "1\n");
  put("proc/sys/kernel/core_pattern", "|/usr/share/apport/apport\n");
  put("bin/sbatch", "");
  fs::permissions(root.path() / "bin/sbatch", fs::perms::owner_all);
  const doctor::Machine machine{{{"PATH", root.path() / "bin"}}, root.path()};
  EXPECT_THAT(doctor::check_tracing(machine).at(1).finding, HasSubstr("attach tests fail"));
  EXPECT_THAT(doctor::check_core_files(machine).at(0).finding, HasSubstr("where tests do not find them"));
  EXPECT_EQ(doctor::check_terminfo(machine).severity, Severity::warning);
  const auto login = doctor::check_gpus({machine.variables, root.path() / "bin"}, {}, Severity::problem);
  EXPECT_EQ(login.front().subject + " " + login.front().finding, "/dev/kfd does not exist");
  EXPECT_THAT(login.back().finding, HasSubstr("login node"));
  EXPECT_THAT(
      doctor::check_gpus(machine, gpu::visible_gpus({}, root.path()), Severity::problem).back().finding,
      HasSubstr("mixed kinds"));
  put("proc/self/status", "CapEff:\t0000000000080000\n");
  EXPECT_EQ(doctor::check_tracing(machine).at(1).severity, Severity::ok);
}

TEST(Leases, ARequestForSeveralIsNotOvertakenAndDoesNotDeadlockWithAProbe) {
  const sys::TempDir directory;
  gpu::LeaseTable ours(directory.path());
  gpu::LeaseTable theirs(directory.path());
  auto other_run = std::make_unique<gpu::Lease>(theirs, sys::Strings{"b"});
  ASSERT_TRUE(other_run->try_take());
  auto both = std::make_unique<gpu::Lease>(ours, sys::Strings{"b", "a"});
  EXPECT_FALSE(both->try_take());
  gpu::Lease later(ours, {"b"});
  gpu::Lease probe(ours, {"a"}, gpu::Lease::Turn::first);
  other_run.reset();
  EXPECT_FALSE(later.try_take());
  EXPECT_FALSE(probe.try_take());
  EXPECT_TRUE(both->try_take());
  both.reset();
  EXPECT_TRUE(later.try_take() && probe.try_take());
}

}  // namespace
