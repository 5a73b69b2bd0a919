#pragma once

#include "flags/flags.h"

// Each is in the file of its name, with its own flags and help.
namespace cli {

void add_run(flags::Flags& program);
void add_list(flags::Flags& program);
void add_report(flags::Flags& program);
void add_runs(flags::Flags& program);
void add_log(flags::Flags& program);
void add_repro(flags::Flags& program);
void add_blame(flags::Flags& program);
void add_stress(flags::Flags& program);
void add_xfail(flags::Flags& program);
void add_merge(flags::Flags& program);
void add_diff(flags::Flags& program);
void add_import(flags::Flags& program);
void add_triage(flags::Flags& program);
void add_history(flags::Flags& program);
void add_flaky(flags::Flags& program);
void add_gc(flags::Flags& program);
void add_serve(flags::Flags& program);
void add_upload(flags::Flags& program);
void add_doctor(flags::Flags& program);

}  // namespace cli
