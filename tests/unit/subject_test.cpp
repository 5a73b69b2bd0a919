#include "model/subject.h"

#include "cluster/merge.h"
#include "cluster/shards.h"
#include "codec/run_text.h"
#include "judge/verdict.h"
#include "live/execute_run.h"
#include "live/reuse.h"
#include "pages/run_view.h"
#include "repro/plan.h"
#include "store/history.h"
#include "store/runs.h"
#include "subject/runtest_arguments.h"
#include "subject/tool_files.h"
#include "support.h"
#include "sys/files.h"

namespace {

using model::Run;
using model::Scope;
using support::attempt_of;
using support::Draw;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const model::JobKey kJob = {"gdb.x/a.exp", "gcc"};

// It has every fact that a survey makes, so a new one is covered here without a word.
Run surveyed_run() {
  Run run = support::run_of({attempt_of({"PASS: a"})});
  run.labels = {{"commit", "c1"}};
  run.environment = {.host = "h",
                     .system = "s",
                     .debugger_version = "16",
                     .debugger_hash = "d",
                     .gpus = {{.model = "m", .target = "t", .driver = "6"}},
                     .variables = {{"HSA_XNACK", "1"}, {"PATH", "/bin"}}};
  const sys::TempDir empty;
  run.settings = {.suite = empty.path(), .toolchains = {{.name = "gcc", .version = "12"}}};
  run.survey = subject::Survey(run.settings, {}, empty.path()).facts();
  for (auto& fact : run.survey) fact.doubt.clear();
  return run;
}

struct Change {
  std::string fact;
  Scope scope;
  std::function<void(Run& run, const std::string& text)> apply;
};

std::vector<Change> changes_of(const Run& base) {
  using Text = const std::string&;
  std::vector<Change> all = {
      {"debugger", Scope::tested, [](Run& run, Text text) { run.environment.debugger_version += text; }},
      {"debugger build", Scope::tested,
       [](Run& run, Text text) { run.environment.debugger_hash.insert(0, text); }},
      {"compiler", Scope::tested, [](Run& run, Text text) { run.settings.toolchains[0].version += text; }},
      {"missing compilers", Scope::tested,
       [](Run& run, Text text) { run.settings.toolchains[0].missing = {text}; }},
      {"flags", Scope::tested, [](Run& run, Text text) { run.settings.cflags = text; }},
      {"flags", Scope::tested, [](Run& run, Text text) { run.settings.runtest_args = {text}; }},
      {"check type", Scope::tested,
       [](Run& run, Text) { run.settings.check_type = model::CheckType::read1; }},
      {"variable HSA_XNACK", Scope::tested,
       [](Run& run, Text) { run.environment.variables.erase("HSA_XNACK"); }},
      {"variable LANG", Scope::tested, [](Run& run, Text text) { run.environment.variables["LANG"] = text; }},
      {"variable PATH", Scope::machine,
       [](Run& run, Text text) { run.environment.variables["PATH"] += text; }},
      {"launcher", Scope::machine, [](Run& run, Text text) { run.settings.launcher = {text}; }},
      {"system", Scope::machine, [](Run& run, Text text) { run.environment.system += text; }},
      {"GPU", Scope::machine, [](Run& run, Text text) { run.environment.gpus[0].model += text; }},
      {"driver", Scope::machine, [](Run& run, Text text) { run.environment.gpus[0].driver += text; }},
      {"host", Scope::context, [](Run& run, Text text) { run.environment.host += text; }}};
  for (size_t i = 0; i < base.survey.size(); ++i) {
    const model::Fact& fact = base.survey[i];
    if (fact.scope == Scope::context) continue;
    all.push_back(
        {fact.name, fact.scope, [i](Run& run, Text text) { run.survey[i].digest.insert(0, text); }});
  }
  return all;
}

// As with a suite of one file.
std::optional<std::string> key_of(const Run& run) {
  const auto tests = std::ranges::find(run.survey, model::kTestFiles, &model::Fact::name);
  return live::reuse_key(subject_of(run), run.plan[0], tests->digest);
}

sys::Strings merge_gaps(const std::vector<Run>& runs) {
  cluster::Split split(runs.size());
  split[0] = runs[0].plan;
  std::vector<cluster::Part> parts;
  for (const Run& run : runs) {
    const int index = static_cast<int>(parts.size()) + 1;
    parts.push_back({std::to_string(index), cluster::shard_of(run, {index, split})});
    if (index > 1) parts.back().run.attempts.clear();
  }
  return cluster::merge(parts).run.gaps;
}

class Flakes {
 public:
  // Whether a failure in the second run counts as a flake, given the pass in the first.
  bool shown_by(Run passed, Run failed) {
    passed.id = "passed";
    failed.id = "failed";
    failed.attempts = {attempt_of({"FAIL: a"})};
    for (const Run& run : {passed, failed})
      store::save_run(database_, judge::judged(run), [](auto&) { return std::string(); });
    return store::flake_rate(database_, kJob).failures > 0;
  }

 private:
  sys::TempDir directory_;
  store::Database database_{directory_.path() / "db.sqlite"};
};

TEST(Subject, AChangeToAnyFactIsSeenByAllWhoAsk) {
  const model::Run before = surveyed_run();
  const auto changes = changes_of(before);
  Flakes flakes;
  const auto is_seen = [&](const Change& change, const std::string& text) {
    model::Run after = before;
    change.apply(after, text);
    const bool tested = change.scope == Scope::tested;
    const auto refusal = support::error_of([&] { live::require_same_subject(before, after); });
    const auto in_repro = repro::differences_here(before, after);
    const auto in_history = pages::changes_json(before, after, "gcc");
    return (key_of(before) != key_of(after)) == (change.scope <= Scope::machine) &&
           sys::contains(refusal, change.fact) == tested &&
           sys::contains(sys::join(merge_gaps({before, after}), ""), change.fact) == tested &&
           in_repro.size() == 1 && in_repro[0].what == change.fact && in_history.size() == 1 &&
           in_history[0]["before"] != in_history[0]["after"];
  };
  // The database is too slow for the drawn cases.
  for (const auto& change : changes) {
    model::Run after = before;
    change.apply(after, "x");
    EXPECT_EQ(flakes.shown_by(before, after), change.scope != Scope::tested) << change.fact;
    EXPECT_TRUE(is_seen(change, "x")) << change.fact;
  }
  EXPECT_TRUE(
      support::always([&](const Draw& draw) { return is_seen(draw.one_of(changes), "x" + draw.bytes()); }));
}

TEST(Subject, AFactThatARunLacksOrDoubtsIsUnknownAndNotDifferent) {
  const model::Run run = surveyed_run();
  model::Run older = run;
  older.survey.clear();
  model::Run doubtful = run;
  doubtful.survey.at(1).digest = "partial";
  doubtful.survey.at(1).doubt = "it does not say";
  EXPECT_THAT(differences(subject_of(older), subject_of(run)), IsEmpty());
  EXPECT_THAT(differences(subject_of(run), subject_of(doubtful)), IsEmpty());
  EXPECT_EQ(key_of(doubtful), std::nullopt);
  EXPECT_FALSE(Flakes().shown_by(doubtful, doubtful));
}

TEST(Subject, AShardWithNoSurveyDoesNotJoinTwoThatDiffer) {
  const model::Run one = surveyed_run();
  model::Run unknown = one;
  unknown.survey.clear();
  model::Run other = one;
  other.survey[0].digest = "other";
  EXPECT_THAT(merge_gaps({unknown, one, other}), testing::Contains(HasSubstr("shard 3/3 in 3 is foreign")));
}

TEST(Subject, OnlyTheJobsOwnToolchainCounts) {
  model::Run before = surveyed_run();
  before.settings.toolchains.push_back({.name = "llvm", .version = "18"});
  model::Run after = before;
  after.settings.toolchains[1].version = "19";
  EXPECT_EQ(key_of(before), key_of(after));
  EXPECT_TRUE(pages::changes_json(before, after, "gcc").empty());
  EXPECT_EQ(pages::changes_json(before, after).at(0)["what"], "compiler llvm");
}

TEST(Subject, AnOlderShardsHashOfTheSuiteIsAFact) {
  const auto shard = [](const char* hash) {
    return subject_of(codec::decode_header(
        fmt::format(R"({{"format": 1, "id": "a", "shard": {{"suite_hash": "{}"}}}})", hash), "a shard"));
  };
  EXPECT_EQ(differences(shard("1"), shard("2"), Scope::tested).size(), 1);
}

TEST(Survey, FollowsScriptsThatStartScripts) {
  const sys::TempDir tools;
  const fs::path root = fs::canonical(tools.path());
  sys::write_file(root / "outer", "#!/bin/sh\n# not unused\nexec \"$(dirname \"$0\")/middle\" \"$@\"\n");
  sys::write_file(root / "middle", fmt::format("#!/bin/sh\n. {}/setup.sh; exec outer\n", root));
  sys::write_file(root / "setup.sh", "X=1\n");
  sys::write_file(root / "unused", "#!/bin/sh\n");
  EXPECT_THAT(subject::scripts_behind(root / "outer", {}), ElementsAre(root / "middle", root / "setup.sh"));
}

model::Settings settled(const std::string& arguments, size_t toolchains = 1) {
  model::Settings settings{.runtest_args = sys::shell_words(arguments)};
  settings.toolchains.resize(toolchains);
  subject::settle_runtest_arguments(settings);
  return settings;
}

TEST(RuntestArguments, ThoseThatNameAToolBecomeSettings) {
  for (const char* form : {"GDB=/x/gdb", "--tool_exec /x/gdb", "-tool_exec=/x/gdb", "TOOL_EXECUTABLE=/x/gdb"})
    EXPECT_EQ(settled(form).debugger, "/x/gdb") << form;
  const auto settings = settled(
      "-v 'CC_FOR_TARGET=icx -m32' --tool gdb F90_FOR_TARGET=ifx HIP_COMPILER_FOR_TARGET=hipcc GDBFLAGS=-q "
      "--tool_opts -m --debug");
  EXPECT_EQ(settings.toolchains[0], (model::Toolchain{.cc = "icx -m32", .fortran = "ifx"}));
  EXPECT_EQ(settings.hip_compiler, "hipcc");
  EXPECT_THAT(settings.runtest_args, ElementsAre("-v", "GDBFLAGS=-q", "--tool_opts", "-m", "--debug"));
}

TEST(RuntestArguments, ThoseThatMoveTheTestsOrTheResultsAreRefused) {
  for (const char* form :
       {"--outdir x", "-ou=x", "--objdir=x", "--srcdir x", "--directory gdb.base", "--tool gcc",
        "--local_init x", "a.exp=b", "GDB_PARALLEL=", "GDB=", "--tool_exec", "--version"})
    EXPECT_THAT(support::error_of([&] { settled(form); }), HasSubstr("runtest")) << form;
  EXPECT_THAT(support::error_of([] { settled("CC_FOR_TARGET=clang", 2); }), HasSubstr("--toolchain"));
}

}  // namespace
