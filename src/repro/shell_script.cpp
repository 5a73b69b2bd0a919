#include "repro/shell_script.h"

#include "dejagnu/runtest.h"
#include "host/inheritance.h"
#include "runner/sandbox.h"
#include "sys/machine.h"

namespace repro {
namespace {

constexpr const char* kSetUp = R"sh(set -eu

# The suite does not quote this path, not even for rm -rf.
case ${TMPDIR:-} in [!/]* | *[!A-Za-z0-9_./+-]*) TMPDIR=/tmp ;; esac
work=$(mktemp -d "${TMPDIR:-/tmp}/repro.XXXXXX")
cd "$work"
# DejaGnu finds a suite's library only under this name, and splits paths at blanks.
case $SUITE in
  *[!A-Za-z0-9_./+-]*) srcdir=$work/testsuite ;;
  */testsuite) srcdir=$SUITE ;;
  *) srcdir=$work/testsuite ;;
esac
ln -s "$SUITE" testsuite
export srcdir rootme="$work/gdb/testsuite"
)sh";

constexpr const char* kPdtrace =
    R"sh(sed 's/@NM_TRANSFORM_NAME@/nm/; s/@READELF_TRANSFORM_NAME@/readelf/; s/@GAS_TRANSFORM_NAME@/as/
  s/@STRIP_TRANSFORM_NAME@/strip/' "$srcdir/lib/pdtrace.in" >lib/pdtrace
chmod +x lib/pdtrace
)sh";

constexpr const char* kReadShim = R"sh(cc -shared -fPIC {} -o read1.so "$srcdir/lib/read1.c" -ldl
printf '#!/bin/sh\nLD_PRELOAD=%s exec expect "$@"\n' "$work/read1.so" >expect-shim
chmod +x expect-shim
export EXPECT="$work/expect-shim" {}=1
)sh";

// Neither runtest's exit code nor its Summary shows that the file reached its end.
constexpr const char* kVerdict = R"sh(
echo "The log and the build products are in $PWD"
if grep -aqE '^(FAIL:|UNRESOLVED:|ERROR:|gdb compile failed)' gdb.sum ||
  ! grep -aq 'testcase .* completed in' gdb.log; then
  exit 1
fi
grep -aqE '^([XK]?PASS|[XK]FAIL):' gdb.sum || exit 3
)sh";

std::string variable_lines(const model::Settings& settings, const sys::Variables& exported) {
  std::string text;
  for (const auto& name : settings.unset_variables) text += fmt::format("unset {}\n", sys::shell_quote(name));
  for (const auto& [name, value] : exported)
    text += fmt::format("export {}={}\n", sys::shell_quote(name), sys::shell_quote(value));
  return text;
}

// Leaves in $withheld the arguments with which env takes away what an attempt would not get.
std::string withholding_lines(const model::Settings& settings, const sys::Variables& exported) {
  auto rules = host::inheritance_rules(settings);
  sys::Strings ours = {"TMPDIR", "PWD", "srcdir", "rootme"};
  for (const auto& [name, value] : exported) ours.push_back(sys::shell_quote(name));
  rules.insert(rules.begin() + 1, {ours, true});
  rules.push_back({{"*"}, false});
  std::string text = R"sh(withheld=
for name in $(env | sed -n 's/^\([A-Za-z_][A-Za-z0-9_]*\)=.*/\1/p'); do
  case $name in
)sh";
  for (const auto& rule : rules) {
    if (rule.globs.empty()) continue;
    text += fmt::format("    ({}) {};;\n", sys::join(rule.globs, "|"),
                        rule.passes ? "" : R"(withheld="$withheld -u $name" )");
  }
  return text + "  esac\ndone\n";
}

// The directories and links under `top`, apart from those that lead to the suite or to dejaroc's own files.
std::string tree_lines(const fs::path& top) {
  std::string text;
  for (const auto& entry : fs::recursive_directory_iterator(top)) {
    const std::string name = entry.path().lexically_relative(top);
    if (entry.is_symlink()) {
      const std::string target = fs::read_symlink(entry.path());
      if (name == "testsuite" || sys::contains(target, (sys::data_directory() / "harness").native()))
        continue;
      text += fmt::format("ln -s {} {}\n",
                          target.starts_with(top.native()) ? R"("$work")" + target.substr(top.native().size())
                                                           : sys::shell_quote(target),
                          name);
    } else if (entry.is_directory()) {
      text += fmt::format("mkdir {}\n", name);
    }
  }
  return text;
}

// What the runner would give runtest, without the glue.
std::string site_file(std::string_view site) {
  std::string text = "cat >site.exp <<'END'\n";
  for (const auto line : sys::lines(site)) {
    if (line.starts_with("set srcdir ")) {
      text += "set srcdir $env(srcdir)\n";
    } else if (!line.starts_with("source /") && !line.starts_with("set ::dejaroc::")) {
      text += fmt::format("{}\n", line);
    }
  }
  return text + "END\n";
}

}  // namespace

std::string shell_script(const model::Settings& settings, const model::JobKey& job,
                         const sys::Variables& exported, const sys::Strings& comments) {
  // The command is the runner's own, made in a directory for which the script's then stands.
  const sys::TempDir shared("/tmp");
  const runner::Sandbox sandbox(settings, runner::Sandbox::Revisit{shared.path()});
  const sys::Strings argv = dejagnu::Runtest(settings, sandbox.tool_variables(), shared.path())
                                .prepare(job, sandbox.directory(), {.timeout = settings.timeout})
                                .argv;
  const auto word_for = [&](const std::string& word) {
    const std::string quoted = sys::shell_quote(word);
    return sys::replace_all(quoted, shared.path().native(),
                            quoted.starts_with('\'') ? R"('"$work"')" : R"("$work")");
  };

  std::string text = "#!/bin/sh\n";
  for (const auto& comment : comments) text += fmt::format("# {}\n", sys::printable(comment));
  text += fmt::format("[ -n \"${{SUITE:-}}\" ] || SUITE={}\n", sys::shell_quote(settings.suite.native())) +
          kSetUp;
  text +=
      tree_lines(shared.path()) + variable_lines(settings, exported) + withholding_lines(settings, exported);
  if (fs::exists(settings.suite / "lib/pdtrace.in")) text += kPdtrace;
  if (settings.check_type == model::CheckType::read1) text += fmt::format(kReadShim, "", "READ1");
  if (settings.check_type == model::CheckType::readmore)
    text += fmt::format(kReadShim, "-DREADMORE", "READMORE");
  text += "cd \"$rootme\"\n" + site_file(sys::read_file(sandbox.directory() / "site.exp"));

  sys::Strings words = {
      fmt::format("env $withheld TERM=dumb timeout --foreground -k 5 {} ", settings.file_timeout)};
  if (!settings.launcher.empty()) words[0].insert(0, sys::shell_line(settings.launcher) + " ");
  words[0] += "runtest";
  for (auto word = std::find(argv.begin(), argv.end(), "GDB_PARALLEL=yes"); word != argv.end(); ++word) {
    if (word->starts_with("GDB=")) {
      text += fmt::format("[ -n \"${{GDB:-}}\" ] || GDB={}\n", word_for(word->substr(4)));
      words.emplace_back(R"(GDB="$GDB")");
    } else {
      words.push_back(word_for(*word));
    }
  }
  return text + "\n" + sys::join(words, " \\\n  ") + " </dev/null || true\n" + kVerdict;
}

}  // namespace repro
