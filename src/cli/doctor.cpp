#include "app/doctor.h"

#include "cli/commands.h"
#include "cli/common_flags.h"
#include "report/diagnoses.h"

namespace cli {
namespace {

struct Options {
  app::RunRequest request;
  Format format = Format::text;
};

int doctor(const Options& options) {
  const model::Diagnoses found = app::diagnose(options.request);
  report::print(stdout, options.format == Format::json
                            ? report::diagnoses_json(found)
                            : report::diagnoses_text(found, report::Style::of(stdout)));
  const bool problem = std::any_of(found.begin(), found.end(),
                                   [](auto& one) { return one.severity == model::Severity::problem; });
  return problem ? kFail : kPass;
}

}  // namespace

void add_doctor(Flags& program) {
  Flags& flags = program.subcommand("doctor", "Say why debugger tests would not work on this machine");
  auto& options = flags.keep<Options>();
  app::RunRequest& request = options.request;
  add_place_flags(flags, request.selection.places);
  add_toolchain_flag(flags, request.selection.toolchains);
  flags.option("--hip-compiler", "CMD", request.settings.hip_compiler,
               "The HIP compiler (default: hipcc, else amdclang++)");
  flags.choice("--gpu", request.selection.gpu, "Whether a lack of GPU is a problem; off skips those checks");
  add_database_flag(flags, request.conduct.database);
  add_format_flag(flags, options.format);
  flags.action([&] { return doctor(options); });
}

}  // namespace cli
