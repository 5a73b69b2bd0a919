#include "host/ci_environment.h"

namespace host {

model::Labels ci_labels(const sys::Variables& variables) {
  const auto first = [&](std::initializer_list<const char*> names) -> std::string {
    for (const char* name : names) {
      if (variables.contains(name) && !variables.at(name).empty()) return variables.at(name);
    }
    return {};
  };
  model::Labels labels;
  if (first({"GITHUB_ACTIONS"}) == "true") {
    const std::string reference = first({"GITHUB_REF"});
    const auto parts = sys::split(reference, '/');
    labels = {{"commit", first({"GITHUB_SHA"})},
              {"branch", first({"GITHUB_HEAD_REF", "GITHUB_REF_NAME"})},
              {"pull_request", std::string(parts.size() > 2 && parts[1] == "pull" ? parts[2] : "")},
              {"runner", first({"RUNNER_NAME"})}};
    if (!first({"GITHUB_RUN_ID"}).empty()) {
      labels["url"] = fmt::format("{}/{}/actions/runs/{}", first({"GITHUB_SERVER_URL"}),
                                  first({"GITHUB_REPOSITORY"}), first({"GITHUB_RUN_ID"}));
    }
  } else if (!first({"GITLAB_CI"}).empty()) {
    labels = {{"commit", first({"CI_COMMIT_SHA"})},
              {"branch", first({"CI_COMMIT_REF_NAME"})},
              {"pull_request", first({"CI_MERGE_REQUEST_IID"})},
              {"runner", first({"CI_RUNNER_DESCRIPTION"})},
              {"url", first({"CI_JOB_URL"})}};
  } else if (!first({"JENKINS_URL"}).empty()) {
    labels = {{"commit", first({"GIT_COMMIT"})},
              {"branch", first({"CHANGE_BRANCH", "BRANCH_NAME", "GIT_LOCAL_BRANCH", "GIT_BRANCH"})},
              {"pull_request", first({"CHANGE_ID"})},
              {"runner", first({"NODE_NAME"})},
              {"url", first({"BUILD_URL"})}};
  }
  std::erase_if(labels, [](const auto& label) { return label.second.empty(); });
  return labels;
}

sys::Variables recordable_variables(const sys::Variables& variables) {
  static const sys::Strings allowed = {"PATH",
                                       "LD_LIBRARY_PATH",
                                       "LANG",
                                       "LC_ALL",
                                       "TERM",
                                       "TZ",
                                       "DEJAGNU",
                                       "ROCM_PATH",
                                       "HIP_PATH",
                                       "PYTHONHOME",
                                       "HCC_AMDGPU_TARGET",
                                       "GPU_*",
                                       "*_VISIBLE_DEVICES",
                                       "HSA_*",
                                       "HIP_*",
                                       "AMD_LOG_*",
                                       "AMD_SERIALIZE_*",
                                       "*SAN_OPTIONS",
                                       "SLURM_JOB_ID",
                                       "SLURM_JOB_PARTITION"};
  static const sys::Strings secret = {"*TOKEN*", "*SECRET*", "*PASS*", "*KEY*", "*CREDENTIAL*", "*AUTH*"};
  sys::Variables kept = variables;
  std::erase_if(kept, [](const auto& variable) {
    const auto matches = [&](const std::string& glob) { return sys::glob_matches(glob, variable.first); };
    return std::none_of(allowed.begin(), allowed.end(), matches) ||
           std::any_of(secret.begin(), secret.end(), matches);
  });
  return kept;
}

}  // namespace host
