#include "host/ci_environment.h"

#include "support.h"
#include "sys/files.h"

namespace {

// Variables and labels are KEY=VALUE words.
struct Case {
  const char* variables;
  const char* labels;
  const char* payload = "";
};

sys::Variables pairs_of(const std::string& words) {
  sys::Variables pairs;
  for (const auto& word : sys::shell_words(words)) {
    pairs[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
  }
  return pairs;
}

void expect_labels(const std::string& common, const std::vector<Case>& cases) {
  const sys::TempDir directory;
  for (const auto& each : cases) {
    auto variables = pairs_of(common + " " + each.variables);
    variables["GITHUB_EVENT_PATH"] = directory.path() / "event.json";
    sys::write_file(directory.path() / "event.json", each.payload);
    EXPECT_EQ(host::ci_labels(variables), pairs_of(each.labels)) << each.variables << " " << each.payload;
  }
}

constexpr const char* kGithub = "GITHUB_ACTIONS=true GITHUB_REF=refs/heads/main GITHUB_REF_NAME=main";

TEST(CiLabels, GithubEventsOfABranchOrTag) {
  expect_labels(
      kGithub,
      {
          {"GITHUB_EVENT_NAME=push GITHUB_HEAD_REF= GITHUB_SHA=abc", "branch=main commit=abc"},
          {"GITHUB_EVENT_NAME=schedule RUNNER_NAME=node", "branch=main runner=node"},
          {"GITHUB_EVENT_NAME=workflow_dispatch GITHUB_REF=refs/heads/feature/x", "branch=feature/x"},
          {"GITHUB_EVENT_NAME=push GITHUB_REF=refs/heads/origin/main", "branch=origin/main"},
          {"GITHUB_EVENT_NAME=push GITHUB_REF=refs/heads/pull/7/head", "branch=pull/7/head"},
          {"GITHUB_EVENT_NAME=push GITHUB_REF=refs/tags/main", "tag=main"},
          {"GITHUB_EVENT_NAME=release GITHUB_REF=refs/tags/v1", "tag=v1"},
          {"GITHUB_SERVER_URL=site GITHUB_REPOSITORY=a/b GITHUB_RUN_ID=5",
           "branch=main url=site/a/b/actions/runs/5"},
          {"GITHUB_EVENT_NAME=workflow_run", "branch=topic commit=abc",
           R"({"workflow_run": {"event": "push", "head_branch": "topic", "head_sha": "abc", "pull_requests": [{"number": 7}]}})"},
      });
}

TEST(CiLabels, GithubEventsOfAPullRequest) {
  const char* request = R"({"pull_request": {"number": 7}})";
  expect_labels(
      kGithub,
      {
          {"GITHUB_EVENT_NAME=pull_request GITHUB_REF=refs/pull/7/merge GITHUB_HEAD_REF=x",
           "branch=x pull_request=7"},
          {"GITHUB_EVENT_NAME=pull_request_target GITHUB_HEAD_REF=main", "branch=main pull_request=7",
           request},
          {"GITHUB_EVENT_NAME=pull_request_review GITHUB_REF=refs/pull/7/merge", "pull_request=7"},
          {"GITHUB_EVENT_NAME=pull_request_review_comment", "branch=main pull_request=7", request},
          {"GITHUB_EVENT_NAME=issue_comment", "branch=main pull_request=7",
           R"({"issue": {"number": 7, "pull_request": {"url": "u"}}})"},
          {"GITHUB_EVENT_NAME=issue_comment", "branch=main pull_request=unknown",
           R"({"issue": {"number": 7}})"},
          {"GITHUB_EVENT_NAME=merge_group GITHUB_REF=refs/heads/gh-readonly-queue/main/pr-7-abc",
           "branch=gh-readonly-queue/main/pr-7-abc pull_request=7"},
          {"GITHUB_EVENT_NAME=push GITHUB_REF=refs/heads/gh-readonly-queue/main/pr-7-abc",
           "branch=gh-readonly-queue/main/pr-7-abc pull_request=7"},
          {"GITHUB_EVENT_NAME=workflow_run", "branch=x pull_request=7",
           R"({"workflow_run": {"event": "pull_request", "head_branch": "x", "pull_requests": [{"number": 7}]}})"},
          {"GITHUB_EVENT_NAME=workflow_run", "branch=main pull_request=unknown",
           R"({"workflow_run": {"event": "pull_request", "head_branch": "main", "pull_requests": []}})"},
          {"GITHUB_EVENT_NAME=repository_dispatch", "branch=main pull_request=unknown"},
          {"GITHUB_HEAD_REF=main", "branch=main pull_request=unknown"},
      });
}

TEST(CiLabels, ADamagedPayloadLeavesAPullRequestUnknown) {
  for (const char* payload :
       {"", "{", "[1]", "null", R"({"pull_request": {"number": {}}, "workflow_run": 3})"}) {
    expect_labels(kGithub,
                  {{"GITHUB_EVENT_NAME=pull_request_target", "branch=main pull_request=unknown", payload},
                   {"GITHUB_EVENT_NAME=workflow_run", "branch=main pull_request=unknown", payload},
                   {"GITHUB_EVENT_NAME=push", "branch=main", payload}});
  }
}

TEST(CiLabels, Gitlab) {
  expect_labels(
      "GITLAB_CI=true CI_COMMIT_REF_NAME=main",
      {
          {"CI_PIPELINE_SOURCE=push CI_COMMIT_SHA=abc CI_JOB_URL=u", "branch=main commit=abc url=u"},
          {"CI_COMMIT_TAG=main", "tag=main"},
          {"CI_MERGE_REQUEST_IID=7 CI_MERGE_REQUEST_SOURCE_BRANCH_NAME=x", "branch=x pull_request=7"},
          {"CI_PIPELINE_SOURCE=parent_pipeline CI_MERGE_REQUEST_IID=7", "branch=main pull_request=7"},
          {"CI_COMMIT_REF_NAME=refs/merge-requests/7/train", "pull_request=7"},
          {"CI_EXTERNAL_PULL_REQUEST_IID=7", "branch=main pull_request=7"},
          {"CI_PIPELINE_SOURCE=merge_request_event", "branch=main pull_request=unknown"},
          {"CI_PIPELINE_SOURCE=external_pull_request_event", "branch=main pull_request=unknown"},
      });
}

TEST(CiLabels, Jenkins) {
  expect_labels(
      "JENKINS_URL=u GIT_BRANCH=origin/main",
      {
          {"GIT_COMMIT=abc NODE_NAME=node BUILD_URL=u", "branch=main commit=abc runner=node url=u"},
          {"GIT_BRANCH=refs/heads/main", "branch=main"},
          {"GIT_BRANCH=refs/remotes/origin/main", "branch=main"},
          {"GIT_BRANCH=refs/remotes/upstream/feature/x", "branch=feature/x"},
          {"GIT_BRANCH=origin/feature/x", "branch=feature/x"},
          {"GIT_BRANCH=feature/x", "branch=feature/x"},
          {"GIT_BRANCH=refs/tags/main", "tag=main"},
          {"GIT_BRANCH=origin/tags/v1", "tag=v1"},
          {"BRANCH_NAME=main TAG_NAME=main", "tag=main"},
          {"BRANCH_NAME=PR-7 CHANGE_ID=7 CHANGE_BRANCH=main", "branch=main pull_request=7"},
          {"JENKINS_URL= JENKINS_HOME=h CHANGE_ID=7", "branch=main pull_request=7"},
          {"GIT_BRANCH=origin/pr/7/merge", "branch=pr/7/merge pull_request=7"},
          {"ghprbPullId=7 ghprbSourceBranch=x", "branch=x pull_request=7"},
          {"gitlabSourceBranch=main", "branch=main"},
          {"gitlabMergeRequestIid=7 gitlabMergeRequestId=900 gitlabSourceBranch=x",
           "branch=x pull_request=7"},
          {"gitlabMergeRequestId=900", "branch=main pull_request=unknown"},
          {"GERRIT_EVENT_TYPE=patchset-created GERRIT_CHANGE_NUMBER=7 GERRIT_BRANCH=main",
           "branch=main pull_request=7"},
          {"GERRIT_EVENT_TYPE=change-merged GERRIT_CHANGE_NUMBER=7 GERRIT_BRANCH=x", "branch=x"},
          {"GERRIT_EVENT_TYPE=ref-updated GERRIT_REFNAME=refs/heads/x", "branch=x"},
          {"GERRIT_EVENT_TYPE=ref-updated GERRIT_REFNAME=refs/changes/07/107/2", "pull_request=107"},
      });
}

TEST(CiLabels, OtherSystemsGiveOnlyThePullRequest) {
  expect_labels("", {
                        {"", ""},
                        {"CHANGE_ID=7 BRANCH_NAME=main GIT_BRANCH=origin/main", ""},
                        {"SYSTEM_PULLREQUEST_PULLREQUESTNUMBER=7 SYSTEM_PULLREQUEST_PULLREQUESTID=900",
                         "pull_request=7"},
                        {"SYSTEM_PULLREQUEST_PULLREQUESTID=7 BUILD_REASON=PullRequest", "pull_request=7"},
                        {"BUILD_REASON=PullRequest", "pull_request=unknown"},
                        {"BUILD_REASON=IndividualCI", ""},
                        {"BUILDKITE_PULL_REQUEST=7", "pull_request=7"},
                        {"BUILDKITE_PULL_REQUEST=false", ""},
                        {"CIRCLE_PR_NUMBER=7", "pull_request=7"},
                        {"CIRCLE_PULL_REQUEST=https://example.org/a/b/pull/7", "pull_request=7"},
                        {"CIRCLE_PULL_REQUEST=elsewhere", "pull_request=unknown"},
                        {"TRAVIS_PULL_REQUEST=7", "pull_request=7"},
                        {"TRAVIS_PULL_REQUEST=false", ""},
                        {"BITBUCKET_PR_ID=7", "pull_request=7"},
                        {"DRONE_PULL_REQUEST=7", "pull_request=7"},
                        {"DRONE_PULL_REQUEST=", ""},
                    });
}

}  // namespace
