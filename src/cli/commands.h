#pragma once

#include "cli/flags.h"

// Each is in the file of its name, with its own flags and help.
namespace cli {

void add_run(Flags& program);
void add_list(Flags& program);
void add_report(Flags& program);
void add_repro(Flags& program);
void add_xfail(Flags& program);
void add_merge(Flags& program);
void add_diff(Flags& program);
void add_import(Flags& program);
void add_history(Flags& program);
void add_flaky(Flags& program);
void add_gc(Flags& program);
void add_serve(Flags& program);
void add_upload(Flags& program);
void add_doctor(Flags& program);

// Programs of their own, with AMD's flags. `script` is where the script or link that was started lies.
int test_rocgdb(const sys::Strings& arguments, const fs::path& script);
int test_rocr_debug_agent(const sys::Strings& arguments, const fs::path& script);

}  // namespace cli
