#include <numeric>
#include <set>

#include "cluster/merge.h"
#include "cluster/shards.h"
#include "cluster/slurm.h"
#include "codec/run_text.h"
#include "judge/verdict.h"
#include "support.h"

namespace {

using model::Verdict;
using support::always;
using support::attempt_of;
using support::Draw;
using testing::ElementsAre;
using testing::HasSubstr;
using Seconds = std::map<model::JobKey, double>;

model::JobKey key(int number) { return {fmt::format("gdb.x/{}.exp", number), "gcc"}; }

// The shards of a finished run, each with its own attempts.
std::vector<cluster::Part> parts_of(const model::Run& whole, int count) {
  Seconds seconds;
  for (const auto& job : whole.plan) seconds[job.key] = 1;
  std::vector<cluster::Part> parts;
  for (int index = 1; index <= count; ++index) {
    auto run = cluster::shard_of(whole, {index, cluster::split_plan(whole.plan, seconds, count)});
    std::erase_if(run.attempts, [&](const model::Attempt& attempt) {
      return std::none_of(run.plan.begin(), run.plan.end(),
                          [&](auto& job) { return job.key == attempt.job; });
    });
    parts.push_back({std::to_string(index), std::move(run)});
  }
  return parts;
}

model::Run any_run(const Draw& draw) {
  std::vector<model::Attempt> attempts;
  for (int count = 1 + draw.below(12); count > 0; --count) {
    const auto line =
        draw.one_of<std::string>({"PASS: a", "PASS: a", "PASS: a", "FAIL: a", "UNSUPPORTED: a"});
    attempts.push_back(attempt_of({line}, key(draw.below(8))));
  }
  return support::run_of(attempts);
}

std::vector<model::Status> statuses(const model::Judgement& judgement) {
  std::vector<model::Status> all;
  for (const auto& job : judgement.jobs) all.push_back(job.status);
  return all;
}

TEST(ShardNumber, IsReadOrRefused) {
  EXPECT_EQ(cluster::parse_shard_number(" 2 / 08\r").count, 8);
  for (const char* text : {"", "3", "0/4", "5/4", "-1/4", "1/2/3", "1/x", "1.5/2", "1/1001", "1/99999999999"})
    EXPECT_THAT(support::error_of([&] { cluster::parse_shard_number(text); }), HasSubstr("I/N")) << text;
  EXPECT_TRUE(always([](const Draw& draw) {
    cluster::ShardNumber number;
    support::error_of([&] {
      number =
          cluster::parse_shard_number(fmt::format("{}/{}{}", draw.below(9), draw.below(9), draw.bytes()));
    });
    return number.index >= 1 && number.index <= number.count;
  }));
}

TEST(Split, HoldsEachJobOnceIsEvenAndIgnoresThePlansOrder) {
  EXPECT_TRUE(always([](const Draw& draw) {
    std::vector<model::Job> plan;
    Seconds seconds;
    for (int number = draw.below(40); number >= 0; --number) {
      plan.push_back({key(number), draw.one_of<model::GpuNeed>({model::GpuNeed::none, model::GpuNeed::one})});
      seconds[key(number)] = 1 + draw.below(9);
    }
    const int count = 1 + draw.below(12);
    const auto split = cluster::split_plan(plan, seconds, count);
    std::multiset<model::JobKey> seen;
    std::set<double> loads;
    for (const auto& jobs : split) {
      for (const auto& job : jobs) seen.insert(job.key);
      loads.insert(std::accumulate(jobs.begin(), jobs.end(), 0.0,
                                   [&](double sum, auto& job) { return sum + seconds[job.key]; }));
    }
    std::reverse(plan.begin(), plan.end());
    return seen.size() == plan.size() && std::adjacent_find(seen.begin(), seen.end()) == seen.end() &&
           *loads.rbegin() - *loads.begin() <= 9 && split == cluster::split_plan(plan, seconds, count);
  }));
}

TEST(Split, SpreadsGpuJobsWhateverElseThereIs) {
  const std::vector<model::Job> plan = {
      {key(0)}, {key(1), model::GpuNeed::one}, {key(2), model::GpuNeed::one}};
  for (const auto& jobs : cluster::split_plan(plan, {{key(0), 100}, {key(1), 1}, {key(2), 1}}, 2))
    EXPECT_EQ(jobs.back().gpu, model::GpuNeed::one);
}

TEST(Merge, JudgesAsTheWholeRunDoesAlsoFromItsRecord) {
  EXPECT_TRUE(always([](const Draw& draw) {
    const model::Run whole = any_run(draw);
    auto parts = parts_of(whole, 1 + draw.below(10));
    for (auto& part : parts) {
      const auto attempts = part.run.attempts;
      part.run = codec::decode_header(codec::encode_header(part.run), "a shard");
      part.run.attempts = attempts;
    }
    std::rotate(parts.begin(), parts.begin() + draw.below(static_cast<int>(parts.size())), parts.end());
    const auto merged = judge::judged(cluster::merge(parts).run);
    const auto expected = judge::judge(whole);
    return merged.judgement.reasons == expected.reasons && statuses(merged.judgement) == statuses(expected);
  }));
}

TEST(Merge, NeverPassesWithAMissingRepeatedOrForeignShard) {
  EXPECT_TRUE(always([](const Draw& draw) {
    auto parts = parts_of(any_run(draw), 3 + draw.below(8));
    const int victim = draw.below(static_cast<int>(parts.size()));
    const std::string name = label_of(*parts[victim].run.shard);
    // A hash that the others lacked would be unknown, and no difference.
    for (auto& part : parts) part.run.environment.debugger_hash = "usual";
    const int harm = draw.below(4);
    if (harm == 0) parts.erase(parts.begin() + victim);
    if (harm == 1 || harm == 2) parts.push_back(parts[victim]);
    if (harm >= 2) parts[victim].run.environment.debugger_hash = "other";
    const auto merged = judge::judged(cluster::merge(parts).run);
    return merged.judgement.verdict != Verdict::pass &&
           sys::contains(sys::join(merged.judgement.reasons, ";"), name);
  }));
}

TEST(Merge, RefusesAShardWhosePlanWasCut) {
  auto parts =
      parts_of(support::run_of({attempt_of({"PASS: a"}, key(1)), attempt_of({"FAIL: a"}, key(2))}), 2);
  parts[1].run.plan.clear();
  EXPECT_THAT(cluster::merge(parts).run.gaps, ElementsAre("2 is foreign: its plan is not that of its shard"));
}

TEST(Merge, DoesNotLetOneShardsGpuExcuseAnothersFailure) {
  auto whole = support::run_of({attempt_of({"PASS: a"}, key(1)), attempt_of({"FAIL: a"}, key(2))});
  whole.expectations = {{.entries = {{.file = key(2).file, .when = {.gpu = "gfx10*"}}}}};
  auto parts = parts_of(whole, 2);
  parts[0].run.environment.gpus = {{.id = "0", .target = "gfx1030"}};
  parts[1].run.environment.gpus = {{.id = "0", .target = "gfx90a"}};
  EXPECT_EQ(judge::judged(cluster::merge(parts).run).judgement.verdict, Verdict::incomplete);
}

TEST(Merge, SaysOnceWhatAllShardsRemarked) {
  auto parts = parts_of(support::run_of({attempt_of({"PASS: a"})}), 2);
  parts[0].run.remarks = {"Both."};
  parts[1].run.remarks = {"Both.", "One."};
  EXPECT_THAT(cluster::merge(parts).run.remarks, ElementsAre("Both.", "In shard 2/2: One."));
}

TEST(Slurm, ReadsTasksAmongOtherLines) {
  const auto tasks = cluster::parse_tasks(
      "CLUSTER: far\nsqueue: warning: a|b\ntask|7|2|RUNNING|n1|work|None\ntask|4|N/A|PENDING||work|None\n");
  EXPECT_THAT(tasks, ElementsAre(cluster::Task{2, "7_2", "RUNNING", "n1", "work", "None"}));
  EXPECT_TRUE(always([](const Draw& draw) {
    const auto read = cluster::parse_tasks(
        fmt::format("task|{}|{}|||||\ntask|1|3|PENDING|||{}", draw.bytes(), draw.bytes(), draw.bytes()));
    return !read.empty() && read.back().id == "1_3";
  }));
}

TEST(Slurm, ATaskThatMayGoToAnotherPartitionMayYetStart) {
  EXPECT_TRUE(cluster::can_never_start({.state = "PENDING", .partition = "a", .reason = "PartitionConfig"}));
  EXPECT_FALSE(
      cluster::can_never_start({.state = "PENDING", .partition = "a,b", .reason = "PartitionConfig"}));
  const auto is_hopeless = [](const char* reason) {
    return cluster::can_never_start({.state = "PENDING", .partition = "a", .reason = reason});
  };
  for (const char* reason : {"PartitionNodeLimit", "QOSMaxWallDurationPerJobLimit", "AssocMaxGRESPerJob",
                             "QOSMaxCpuPerNode", "QOSMinGRES", "BadConstraints"})
    EXPECT_TRUE(is_hopeless(reason)) << reason;
  for (const char* reason : {"Resources", "Priority", "QOSMaxJobsPerUserLimit", "AssocMaxJobsLimit",
                             "AssocGrpGRES", "MaxGRESPerAccount", "PartitionDown", "JobArrayTaskLimit"})
    EXPECT_FALSE(is_hopeless(reason)) << reason;
}

// These need accounting, which the tests' own Slurm has off.
TEST(Slurm, RefusalsByAccountingNameTheFlag) {
  EXPECT_THAT(cluster::cure_for("Invalid account or account/partition combination specified"),
              HasSubstr("--slurm-account"));
  EXPECT_THAT(cluster::cure_for("Invalid qos specification"), HasSubstr("--qos"));
  EXPECT_THAT(cluster::cure_for(
                  "Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)"),
              HasSubstr("ask for less"));
  EXPECT_EQ(cluster::cure_for("Unable to contact slurm controller (connect failure)"), "");
}

}  // namespace
