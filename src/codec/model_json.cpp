#include "codec/model_json.h"

namespace model {
namespace {

using codec::Json;

template <typename Field>
void write_field(Json& json, const char* key, const Field& field, const Field& usual) {
  if (field != usual) json[key] = field;
}

template <typename Field>
void write_field(Json& json, const char* key, const std::optional<Field>& field,
                 const std::optional<Field>& /*usual*/) {
  if (field) json[key] = *field;
}

template <typename Field>
void read_field(const Json& json, Field& field) {
  json.get_to(field);
}

template <typename Field>
void read_field(const Json& json, std::optional<Field>& field) {
  if (!json.is_null()) field = json.get<Field>();
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WRITE_FIELD(name) write_field(json, #name, value.name, usual.name);
#define READ_FIELD(name)            \
  if (key == #name) {               \
    read_field(member, value.name); \
    continue;                       \
  }
#define DEFINE_JSON(Type, ...)                                                \
  void to_json(Json& json, const Type& value) {                               \
    static const Type usual;                                                  \
    json = Json::object();                                                    \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(WRITE_FIELD, __VA_ARGS__))       \
  }                                                                           \
  void from_json(const Json& json, Type& value) {                             \
    for (const auto& [key, member] : json.get_ref<const Json::object_t&>()) { \
      NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(READ_FIELD, __VA_ARGS__))      \
    }                                                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

void to_json(Json& json, const Check& value) { json = Json::array({value.outcome, value.name}); }

void from_json(const Json& json, Check& value) {
  json.at(0).get_to(value.outcome);
  json.at(1).get_to(value.name);
}

void to_json(Json& json, const JobKey& value) {
  json = {{"file", value.file}, {"toolchain", value.toolchain}, {"board", value.board}};
}

void from_json(const Json& json, JobKey& value) {
  json.at("file").get_to(value.file);
  json.at("toolchain").get_to(value.toolchain);
  json.at("board").get_to(value.board);
}

DEFINE_JSON(GoodRun, id, debugger)
DEFINE_JSON(GoodReply, run, text)
DEFINE_JSON(Parting, run, command, good, bad)
DEFINE_JSON(Failure, kind, check, ordinal, position, cause, command, detail, log_line, place, inner_place,
            pattern, is_effect, last_good)
DEFINE_JSON(Attempt, job, number, standing, cut, account, complete, host, worker, started, seconds, waited,
            cpu_seconds, builds, builds_saved, builds_compared, timeout, gpus, gpu_kind, gpus_healthy, alone,
            passes_on_gpu, reused_from, missing_compiler, text_hash, probed, failed_probes, notes, symptoms,
            evidence, skip_place, skip_cause, left_running, transcript, parting, failures, checks)
DEFINE_JSON(Trial, job, new_parts, failed, passed, unclear, remark)
DEFINE_JSON(Blame, signature, jobs, blamed, libraries, finding, good_run, bisect, trials)
DEFINE_JSON(When, toolchain, board, flags, check_type, gpu, branch, compiler, debugger, labels)
DEFINE_JSON(Expectation, file, checks, pattern, kinds, cause, when, expect, reason, bug, owner, expires)
DEFINE_JSON(ExpectationList, name, version, entries, source)
DEFINE_JSON(Toolchain, name, cc, cxx, fortran, version, missing)
DEFINE_JSON(AgentSuite, python, script, program_directory)
DEFINE_JSON(GpuSettings, devices, probe, probe_timeout, probe_before_each_file, lock_directory, emulated)
DEFINE_JSON(Settings, suite, debugger, rocm, toolchains, hip_compiler, cflags, runtest_args, check_type,
            launcher, set_variables, unset_variables, passed_variables, suppressions, timeout, retry_timeout,
            file_timeout, retries, retry_budget, retry_delay, keep_build_products, gpu, agent)
DEFINE_JSON(Job, key, gpu, locking, left_out, why_unrun, has_flaked, known_skips)
DEFINE_JSON(Shard, index, split, gpu_required_if_found)
DEFINE_JSON(Gpu, id, vendor, uuid, model, target, driver, host, render_node)
DEFINE_JSON(SickGpu, host, device, time, cause, last_job, previous_job)
DEFINE_JSON(BrokenTools, toolchain, cause, spoiled)
DEFINE_JSON(Fact, name, value, digest, scope, toolchain, doubt)
DEFINE_JSON(Difference, what, before, after, scope, toolchain)
DEFINE_JSON(SinceGreen, run, started, toolchains, differences, passed_none)
DEFINE_JSON(Environment, host, system, workers, debugger_version, debugger_hash, dejaroc_version, gpus,
            variables)
DEFINE_JSON(Policy, strict, fail_on, gpu_required, retry_expected, retry_identical, declared_skips_pass)
DEFINE_JSON(Configuration, toolchain, board, flags, check_type, gpu, branch)
DEFINE_JSON(Run, id, origin, started, labels, environment, settings, policy, expectations, missing_files,
            plan, scope, baseline_id, survey, since_green, blame, sick_gpus, tool_check_due, broken_tools,
            probe_passed, stopped, remarks, shard, gaps)

}  // namespace model
