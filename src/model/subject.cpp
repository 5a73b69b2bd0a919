#include "model/subject.h"

#include <set>

#include "sys/hash.h"

namespace model {
namespace {

constexpr size_t kShownDigits = 12;

template <typename Field>
std::string of_gpus(const Run& run, Field field) {
  std::set<std::string> values;
  for (const auto& gpu : run.environment.gpus) values.insert(gpu.*field);
  return sys::join({values.begin(), values.end()}, ", ");
}

class Collector {
 public:
  explicit Collector(const Run& run) : run_(run), configuration_(configuration_of(run, {})) {}

  Subject collect() && {
    add_tested();
    subject_.facts.insert(subject_.facts.end(), run_.survey.begin(), run_.survey.end());
    add_machine();
    add_families();
    return std::move(subject_);
  }

 private:
  void add(Scope scope, std::string name, std::string value) {
    subject_.facts.push_back({.name = std::move(name), .value = std::move(value), .scope = scope});
  }

  // For what cannot be none, so that an empty field is one that was never filled in.
  void add_if_known(Scope scope, std::string name, std::string value) {
    if (!value.empty()) add(scope, std::move(name), std::move(value));
  }

  void add_tested() {
    const std::string& hash = run_.environment.debugger_hash;
    add_if_known(Scope::tested, "debugger", run_.environment.debugger_version);
    add_if_known(Scope::context, "debugger path", run_.settings.debugger);
    if (!hash.empty()) subject_.facts.push_back({"debugger build", hash.substr(0, kShownDigits), hash});
    for (const auto& toolchain : run_.settings.toolchains) {
      if (toolchain.version.empty()) continue;
      subject_.facts.push_back({.name = "compiler", .value = toolchain.version, .toolchain = toolchain.name});
      subject_.facts.push_back({.name = "missing compilers",
                                .value = sys::join(toolchain.missing, ", "),
                                .toolchain = toolchain.name});
    }
    add_if_known(Scope::context, "suite", run_.settings.suite);
    add(Scope::tested, "flags", configuration_.flags);
    add(Scope::tested, "check type", configuration_.check_type);
  }

  void add_machine() {
    const Environment& environment = run_.environment;
    add(Scope::machine, "launcher", sys::shell_line(run_.settings.launcher));
    add_if_known(Scope::context, "host", environment.host);
    add_if_known(Scope::machine, "system", environment.system);
    if (environment.workers > 0) add(Scope::context, "workers", std::to_string(environment.workers));
    add(Scope::machine, "GPU", of_gpus(run_, &Gpu::model));
    add(Scope::machine, "GPU target", configuration_.gpu);
    add(Scope::machine, "driver", of_gpus(run_, &Gpu::driver));
  }

  void add_families() {
    subject_.complete_families = {"expectations ", "label "};
    if (run_.origin != Origin::import) subject_.complete_families.emplace_back("variable ");
    for (const auto& list : run_.expectations) add(Scope::context, "expectations " + list.name, list.version);
    add_if_known(Scope::context, "dejaroc", run_.environment.dejaroc_version);
    for (const auto& [key, value] : run_.labels) add(Scope::context, "label " + key, value);
    for (const auto& [name, value] : run_.environment.variables)
      add(scope_of_variable(name), "variable " + name, value);
  }

  const Run& run_;
  Configuration configuration_;
  Subject subject_;
};

const std::string& essence_of(const Fact& fact) { return fact.digest.empty() ? fact.value : fact.digest; }

const Fact* counterpart_in(const Subject& subject, const Fact& fact) {
  const auto found = std::ranges::find_if(subject.facts, [&](const Fact& one) {
    return one.name == fact.name && one.toolchain == fact.toolchain;
  });
  return found == subject.facts.end() ? nullptr : &*found;
}

bool would_have(const Subject& subject, const Fact& fact) {
  return std::ranges::any_of(subject.complete_families,
                             [&](const std::string& family) { return fact.name.starts_with(family); });
}

std::string told_apart(const Fact& fact, const Fact& other) {
  return fact.value != other.value ? fact.value
                                   : fmt::format("{} #{}", fact.value, fact.digest.substr(0, kShownDigits));
}

std::string with_toolchain(const std::string& name, const std::string& toolchain) {
  return toolchain.empty() ? name : name + " " + toolchain;
}

}  // namespace

Subject subject_of(const Run& run) { return Collector(run).collect(); }

bool is_surveyed(const Run& run) {
  return std::ranges::any_of(run.survey, [](const Fact& fact) { return fact.name == kTestFiles; });
}

Subject under_toolchain(Subject subject, const std::string& toolchain) {
  std::erase_if(subject.facts,
                [&](const Fact& fact) { return !fact.toolchain.empty() && fact.toolchain != toolchain; });
  return subject;
}

std::vector<Difference> differences(const Subject& before, const Subject& after, Scope widest) {
  std::vector<Difference> found;
  const auto note = [&](const Fact& fact, std::string was, std::string is) {
    if (fact.scope <= widest)
      found.push_back({fact.name, std::move(was), std::move(is), fact.scope, fact.toolchain});
  };
  for (const Fact& fact : before.facts) {
    const Fact* other = counterpart_in(after, fact);
    if (other == nullptr) {
      if (would_have(after, fact)) note(fact, fact.value, "");
    } else if (fact.doubt.empty() == other->doubt.empty() && essence_of(fact) != essence_of(*other)) {
      note(fact, told_apart(fact, *other), told_apart(*other, fact));
    }
  }
  for (const Fact& fact : after.facts) {
    if (would_have(before, fact) && counterpart_in(before, fact) == nullptr) note(fact, "", fact.value);
  }
  return found;
}

std::optional<std::string> digest_of(const Subject& subject, Scope widest) {
  std::string listing;
  for (const Fact& fact : subject.facts) {
    if (fact.scope > widest) continue;
    if (!fact.doubt.empty()) return std::nullopt;
    listing += fmt::format("{}={}{}", label_of(fact), essence_of(fact), '\0');
  }
  return sys::hash(listing);
}

Scope scope_of_variable(const std::string& name) {
  // These differ between any two logins, CI jobs or tasks of a cluster.
  static const sys::Strings passing = sys::shell_words(
      "_ PWD TMPDIR OLDPWD SHLVL HOSTNAME COLUMNS LINES WINDOWID STY TMUX* SSH_* XDG_SESSION_* DBUS_* "
      "*_SESSION_ID INVOCATION_ID JOURNAL_STREAM SYSTEMD_* DEJAROC_* PYTEST_* GITHUB_* ACTIONS_* RUNNER_* "
      "CI_* "
      "GITLAB_* JENKINS_* HUDSON_* BUILD_ID BUILD_NUMBER BUILD_TAG BUILD_URL BUILD_DISPLAY_NAME RUN_*_URL "
      "EXECUTOR_NUMBER GIT_* SLURM* SRUN_* SBATCH_* ENVIRONMENT KRB5CCNAME");
  // A credential is often made anew for each job, and even its digest should not be published.
  static const sys::Strings secret =
      sys::shell_words("*TOKEN* *SECRET* *PASSW* *PASSPHRASE* *PASS *CRED* *AUTH* *KEY *KEY_* *JWT*");
  static const sys::Strings local = sys::shell_words(
      "*PATH *HOME *_DIR *_ROOT *_PREFIX TMP TEMP USER LOGNAME SHELL MAIL TERM DISPLAY XDG_* VIRTUAL_ENV "
      "pythonLocation DEJAGNU DEJAGNULIBS EXPECT *_VISIBLE_DEVICES GPU_DEVICE_ORDINAL ZE_AFFINITY_MASK "
      "OMP_NUM_THREADS *_LICENSE_FILE CCACHE_* DISTCC_* GOROOT GOCACHE KRB5_CONFIG");
  if (sys::any_glob_matches(passing, name) || sys::any_glob_matches(secret, name)) return Scope::context;
  return sys::any_glob_matches(local, name) ? Scope::machine : Scope::tested;
}

std::string label_of(const Fact& fact) { return with_toolchain(fact.name, fact.toolchain); }

std::string label_of(const Difference& difference) {
  return with_toolchain(difference.what, difference.toolchain);
}

std::string describe(const Difference& difference) {
  const auto shown = [](const std::string& value) {
    return value.empty() ? "none" : sys::shorten(value, 200);
  };
  return fmt::format("{} ({}, not {})", label_of(difference), shown(difference.after),
                     shown(difference.before));
}

}  // namespace model
