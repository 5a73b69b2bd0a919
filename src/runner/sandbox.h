#pragma once

#include "dejagnu/runtest.h"
#include "gpu/leases.h"
#include "model/run.h"
#include "runner/scratch.h"
#include "sys/process.h"

namespace runner {

// Where, and with what, an attempt runs: its directory tree, its environment, its ports and its devices.
//
// The tree has the shape of a GDB build, since the suite looks for programs at fixed places above its working
// directory. If the debugger lies in a build tree, that tree's programs are linked there; otherwise nothing
// is.
//
//   TREE/gdb/testsuite/   the working directory
//   TREE/gdb/             gdb, gcore, gstack, data-directory
//   TREE/gdbserver/       gdbserver, gdbreplay, libinproctrace.so
//   TREE/tmp/             TMPDIR
class Sandbox {
 public:
  // A new tree beside the run's scratch directory, which is removed with this object. Its path depends on the
  // suite and `purpose` alone, unless that one is in use.
  Sandbox(const model::Settings& settings, const fs::path& run_scratch, std::string_view purpose,
          std::vector<model::Gpu> devices = {});
  // For a person who works where an attempt did: the tree is made at `tree` and left there, the terminal's
  // settings are passed, and sanitizers report on the screen.
  struct Revisit {
    fs::path tree;
  };
  Sandbox(const model::Settings& settings, const Revisit& revisit, std::vector<model::Gpu> devices = {});

  static fs::path tree_of(const fs::path& directory) { return directory.parent_path().parent_path(); }
  fs::path directory() const { return tree_ / "gdb/testsuite"; }
  // Once nothing runs there, this frees the path for the job's next attempt. directory() changes.
  void step_aside();

  // No other attempt that shares the lock directory has these, from the first call until this object ends.
  dejagnu::Ports lease_ports();

  // Gives the command the environment, to which its own variables are added, and puts it behind the launcher.
  sys::Command enclose(sys::Command command) const;
  // The environment for a tool that works here, on this machine.
  sys::Variables tool_variables() const;

 private:
  void make_tree() const;
  void show_devices(sys::Variables& variables) const;
  bool try_ports_in(const fs::path& lock_directory);

  model::Settings settings_;
  std::vector<model::Gpu> devices_;
  fs::path run_scratch_;
  std::optional<ClaimedDirectory> owned_;
  fs::path tree_;
  std::optional<gpu::LeaseTable> port_table_;
  std::optional<gpu::Lease> port_lease_;
  dejagnu::Ports ports_;
};

}  // namespace runner
