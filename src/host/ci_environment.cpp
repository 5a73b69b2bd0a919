#include "host/ci_environment.h"

#include <re2/re2.h>

#include <array>
#include <nlohmann/json.hpp>

#include "sys/files.h"

namespace host {
namespace {

constexpr const char* kUnknown = "unknown";

// The first of these variables that is set and not empty.
std::string first_of(const sys::Variables& variables, const sys::Strings& names) {
  for (const auto& name : names) {
    if (variables.contains(name) && !variables.at(name).empty()) return variables.at(name);
  }
  return {};
}

// Where a CI system keeps each label. The first variable that is set counts.
struct System {
  sys::Strings signs;
  std::map<std::string, sys::Strings> labels;
};

const std::vector<System>& systems() {
  static const std::vector<System> table = {
      {{"GITHUB_ACTIONS"},
       {{"commit", {"GITHUB_SHA"}},
        {"branch", {"GITHUB_HEAD_REF", "GITHUB_REF", "GITHUB_REF_NAME"}},
        {"base_branch", {"GITHUB_BASE_REF"}},
        {"runner", {"RUNNER_NAME"}}}},
      {{"GITLAB_CI"},
       {{"commit", {"CI_COMMIT_SHA"}},
        {"branch", {"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_REF_NAME"}},
        {"base_branch", {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME"}},
        {"tag", {"CI_COMMIT_TAG"}},
        {"runner", {"CI_RUNNER_DESCRIPTION"}},
        {"url", {"CI_JOB_URL"}}}},
      {{"JENKINS_URL", "JENKINS_HOME"},
       {{"commit", {"GIT_COMMIT"}},
        {"branch",
         {"CHANGE_BRANCH", "ghprbSourceBranch", "gitlabSourceBranch", "GERRIT_BRANCH", "GERRIT_REFNAME",
          "BRANCH_NAME", "GIT_LOCAL_BRANCH", "GIT_BRANCH"}},
        {"base_branch", {"CHANGE_TARGET", "ghprbTargetBranch", "gitlabTargetBranch"}},
        {"tag", {"TAG_NAME"}},
        {"pull_request", {"CHANGE_ID"}},
        {"runner", {"NODE_NAME"}},
        {"url", {"BUILD_URL"}}}}};
  return table;
}

// A variable that marks a pull request if all of it matches. The pattern's group is the number.
struct PullRequestSign {
  const char* variable;
  const char* pattern = R"((\d+))";
};

// These count under any system, since a job may give the branch itself with --label.
constexpr auto kPullRequestSigns = std::to_array<PullRequestSign>({
    {"GITHUB_REF", R"(refs/pull/(\d+)/.*)"},
    {"CI_MERGE_REQUEST_IID"},
    {"CI_EXTERNAL_PULL_REQUEST_IID"},
    {"ghprbPullId"},
    {"gitlabMergeRequestIid"},
    {"GERRIT_CHANGE_NUMBER"},
    {"GIT_BRANCH", R"((?:refs/remotes/)?origin/(?:pr|pull|merge-requests)/(\d+)(?:/head|/merge)?)"},
    {"SYSTEM_PULLREQUEST_PULLREQUESTNUMBER"},
    {"SYSTEM_PULLREQUEST_PULLREQUESTID"},
    {"BUILDKITE_PULL_REQUEST"},
    {"CIRCLE_PR_NUMBER"},
    {"CIRCLE_PULL_REQUEST", R"(.*/(\d+)/?|.+)"},
    {"TRAVIS_PULL_REQUEST"},
    {"BITBUCKET_PR_ID"},
    {"DRONE_PULL_REQUEST"},
    {"CI_PIPELINE_SOURCE", "(?:merge_request|external_pull_request)_event()"},
    {"gitlabMergeRequestId", ".+()"},
    {"BUILD_REASON", "PullRequest()"},
});

std::string marked_pull_request(sys::Variables variables) {
  // Once it is merged, a change is part of its branch.
  if (first_of(variables, {"GERRIT_EVENT_TYPE"}) == "change-merged") variables.erase("GERRIT_CHANGE_NUMBER");
  for (const auto& sign : kPullRequestSigns) {
    const std::string value = first_of(variables, {sign.variable});
    if (std::string number; !value.empty() && RE2::FullMatch(value, sign.pattern, &number)) {
      return number.empty() ? kUnknown : number;
    }
  }
  return {};
}

// Most events run in the name of the default branch, whatever the workflow then checks out. So all but the
// few that are a branch's own count as a pull request's.
void add_github_event(const sys::Variables& variables, model::Labels& labels) {
  const auto payload = nlohmann::json::parse(sys::read_if_there(first_of(variables, {"GITHUB_EVENT_PATH"})),
                                             nullptr, /*allow_exceptions=*/false);
  const auto field = [&](const char* path) -> std::string {
    const nlohmann::json::json_pointer pointer(path);
    if (!payload.contains(pointer)) return {};
    const auto& value = payload.at(pointer);
    if (value.is_number()) return value.dump();
    return value.is_string() ? value.get<std::string>() : "";
  };
  std::string event = first_of(variables, {"GITHUB_EVENT_NAME"});
  if (event == "workflow_run" && !field("/workflow_run/event").empty()) {
    event = field("/workflow_run/event");
    labels["branch"] = field("/workflow_run/head_branch");
    labels["commit"] = field("/workflow_run/head_sha");
  }
  static const sys::Strings own_events = {"", "push", "schedule", "workflow_dispatch", "create", "release"};
  if (sys::has(own_events, event) && first_of(variables, {"GITHUB_HEAD_REF"}).empty()) return;
  std::string& number = labels["pull_request"];
  for (const char* path : {"/pull_request/number", "/workflow_run/pull_requests/0/number"}) {
    if (number.empty()) number = field(path);
  }
  if (number.empty() && !field("/issue/pull_request/url").empty()) number = field("/issue/number");
  if (number.empty()) number = kUnknown;
}

// Turns what stands in `branch`, which may be any Git reference, into a plain branch, a tag or a pull
// request.
void resolve_reference(model::Labels& labels) {
  static const RE2 branch(R"(refs/(?:heads|remotes/[^/]+)/(.+))");
  static const RE2 tag(R"(refs/(?:remotes/[^/]+/)?tags/(.+))");
  static const RE2 request(R"(refs/(?:pull|pull-requests|merge-requests|changes/\d\d)/(\d+)/.+)");
  static const RE2 merge_queue(R"((?:refs/heads/)?gh-readonly-queue/.+/pr-(\d+)-\w+)");
  const std::string reference = labels["branch"];
  if (std::string number;
      RE2::FullMatch(reference, request, &number) || RE2::FullMatch(reference, merge_queue, &number)) {
    labels["pull_request"] = number;
  }
  RE2::FullMatch(reference, tag, &labels["tag"]);
  RE2::FullMatch(reference, branch, &labels["branch"]);
  // A tag may have the name of a branch.
  if (!labels["tag"].empty() || labels["branch"].starts_with("refs/")) labels.erase("branch");
}

}  // namespace

model::Labels ci_labels(const sys::Variables& variables) {
  const auto value_of = [&](const char* name) { return first_of(variables, {name}); };
  model::Labels labels;
  for (const auto& system : systems()) {
    if (first_of(variables, system.signs).empty()) continue;
    for (const auto& [label, names] : system.labels) labels[label] = first_of(variables, names);
    break;
  }
  // Only Jenkins's Git plugin names the remote. Elsewhere, origin/x is a branch's own name.
  if (labels["branch"].starts_with("origin/") && labels["branch"] == value_of("GIT_BRANCH")) {
    labels["branch"].insert(0, "refs/remotes/");
  }
  if (labels["pull_request"].empty()) labels["pull_request"] = marked_pull_request(variables);
  if (!value_of("GITHUB_ACTIONS").empty()) {
    add_github_event(variables, labels);
    if (!value_of("GITHUB_RUN_ID").empty()) {
      labels["url"] = fmt::format("{}/{}/actions/runs/{}", value_of("GITHUB_SERVER_URL"),
                                  value_of("GITHUB_REPOSITORY"), value_of("GITHUB_RUN_ID"));
    }
  }
  resolve_reference(labels);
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
    return !sys::any_glob_matches(allowed, variable.first) || sys::any_glob_matches(secret, variable.first);
  });
  return kept;
}

}  // namespace host
