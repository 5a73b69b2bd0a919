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

}  // namespace cli
