#include "doctor/doctor.h"

#include "cli/commands.h"
#include "doctor/report.h"
#include "flags/common_flags.h"
#include "report/output.h"

namespace cli {
namespace {

struct Options {
  live::RunRequest request;
  flags::Format format = flags::Format::text;
};

int doctor(const Options& options) {
  const live::RunRequest& request = options.request;
  const model::Diagnoses found = doctor::diagnose({.places = request.selection.places,
                                                   .toolchains = request.selection.toolchains,
                                                   .gpu = request.selection.gpu,
                                                   .settings = request.settings,
                                                   .database = request.execution.database});
  report::print(stdout, options.format == flags::Format::json
                            ? doctor::diagnoses_json(found)
                            : doctor::diagnoses_text(found, report::Style::of(stdout)));
  const bool problem =
      std::ranges::any_of(found, [](auto& one) { return one.severity == model::Severity::problem; });
  return problem ? flags::kFail : flags::kPass;
}

}  // namespace

void add_doctor(flags::Flags& program) {
  flags::Flags& flags = program.subcommand("doctor", "Say why debugger tests would not work on this machine");
  auto& options = flags.keep<Options>();
  live::RunRequest& request = options.request;
  flags::add_place_flags(flags, request.selection.places);
  flags::add_toolchain_flag(flags, request.selection.toolchains);
  flags.option("--hip-compiler", "CMD", request.settings.hip_compiler,
               "The HIP compiler (default: hipcc, else amdclang++)");
  flags::add_pass_env_flag(flags, request.settings.passed_variables);
  flags.choice("--gpu", request.selection.gpu, "Whether a lack of GPU is a problem; off skips those checks");
  flags::add_device_flags(flags, request.settings.gpu);
  flags::add_database_flag(flags, request.execution.database);
  flags::add_format_flag(flags, options.format);
  flags.action([&] { return doctor(options); });
}

}  // namespace cli
