#pragma once

#include "flags/flags.h"
#include "live/run_request.h"

// Flags that several commands have, with one meaning and one help text.
namespace flags {

enum class Format { text, json };
constexpr auto names_of(Format /*tag*/) { return std::array{"text", "json"}; }

void add_format_flag(Flags& flags, Format& format);
void add_database_flag(Flags& flags, fs::path& database);
void add_place_flags(Flags& flags, host::Places& places);
void add_pass_env_flag(Flags& flags, sys::Strings& globs);
void add_toolchain_flag(Flags& flags, sys::Strings& toolchains);
// The tests, the places, and --toolchain, --board, --failed and the arguments for runtest.
void add_selection_flags(Flags& flags, live::RunRequest& request);
// --cflags and --hip-compiler.
void add_build_flags(Flags& flags, model::Settings& settings);
// -j, the timeouts, --launcher, --pass-env and --scratch.
void add_attempt_flags(Flags& flags, live::RunRequest& request, std::string& launcher);
// --xfail, for a command other than `run`. With no value of its own, it has the config file's for `run`.
void add_xfail_flag(Flags& flags, sys::Strings& files, const std::string& help);
// --gpu, and the devices, their probe and their locks.
void add_gpu_flags(Flags& flags, live::RunRequest& request);
// Those of them that choose, probe and lease devices.
void add_device_flags(Flags& flags, model::GpuSettings& gpu);
// --cache-dir, --cache-size, --no-cache and --verify-cache.
void add_cache_flags(Flags& flags, runner::CacheOptions& cache);
// --db, --out, --label, --history, --baseline, --fail-on, --deadline and --upload, which AMD's scripts get
// too.
void add_ci_flags(Flags& flags, live::RunRequest& request, sys::Strings& labels);
// --upload and the next two.
void add_upload_flags(Flags& flags, archive::Destination& destination);
// --token-file and --upload-retries.
void add_delivery_flags(Flags& flags, archive::Destination& destination);

// From KEY=VALUE.
model::Labels parse_labels(const sys::Strings& pairs);
int exit_code(model::Verdict verdict);

}  // namespace flags
