#pragma once

#include "model/diagnosis.h"
#include "model/run.h"
#include "sys/environment.h"

// What keeps debugger tests from working on a machine, as far as reading files can tell. These checks are
// quick, and change nothing.
namespace doctor {

struct Machine {
  sys::Variables variables;
  // Stands for "/".
  fs::path root = "/";
};

// Whether a process may trace its own child, and Yama's limit on attaching.
model::Diagnoses check_tracing(const Machine& machine);
model::Diagnoses check_core_files(const Machine& machine);
// Why a program that crashes here leaves no core in its directory; empty if it does leave one.
std::string why_no_cores(const Machine& machine);
model::Diagnosis check_terminfo(const Machine& machine);
model::Diagnosis check_database_place(const fs::path& database);

// The device files, the visible GPUs, and Slurm's grant. `lack` is how bad it is to have no GPU.
model::Diagnoses check_gpus(const Machine& machine, const std::vector<model::Gpu>& gpus,
                            model::Severity lack);

}  // namespace doctor
