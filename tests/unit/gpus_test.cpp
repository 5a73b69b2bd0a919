#include "gpu/devices.h"

#include "doctor/machine_checks.h"
#include "gpu/leases.h"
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
                                    "gfx90a", "6.10.5"}));
  EXPECT_EQ(gpu_kind(gpus), "gfx1100+gfx90a");
  EXPECT_EQ(gpus.size(), 3);
}

TEST_F(Node, VariablesNarrowOneAfterTheOther) {
  EXPECT_THAT(visible({{"ROCR_VISIBLE_DEVICES", "2,GPU-00000000000000a3"}}), ElementsAre("2", "1"));
  EXPECT_THAT(visible({{"ROCR_VISIBLE_DEVICES", "1,2"}, {"HIP_VISIBLE_DEVICES", "1"}}), ElementsAre("2"));
  EXPECT_THAT(visible({{"ROCR_VISIBLE_DEVICES", "1,2"}, {"CUDA_VISIBLE_DEVICES", "1,2"}}),
              ElementsAre("1", "2"));
  EXPECT_THAT(visible({{"ROCR_VISIBLE_DEVICES", "0,9,1"}}), ElementsAre("0"));
  EXPECT_THAT(visible({{"ROCR_VISIBLE_DEVICES", ""}}), ElementsAre());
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
  const auto login = doctor::check_gpus(machine, {}, Severity::problem);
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
