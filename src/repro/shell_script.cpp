#include "repro/shell_script.h"

#include "dejagnu/runtest.h"
#include "sys/machine.h"

namespace repro {
namespace {

constexpr const char* kSetUp = R"sh(set -eu

# The suite does not quote this path, not even for rm -rf.
case ${TMPDIR:-} in [!/]* | *[!A-Za-z0-9_./+-]*) TMPDIR=/tmp ;; esac
work=$(mktemp -d "${TMPDIR:-/tmp}/repro.XXXXXX")
cd "$work"
mkdir lib locks
# DejaGnu finds a suite's library only under this name, and splits paths at blanks.
case $SUITE in
  *[!A-Za-z0-9_./+-]*) srcdir=$work/testsuite ;;
  */testsuite) srcdir=$SUITE ;;
  *) srcdir=$work/testsuite ;;
esac
ln -s "$SUITE" testsuite
export srcdir rootme="$work"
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
echo "The log and the build products are in $work"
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

// What the runner would give runtest, without the glue.
std::string site_file(std::string_view site) {
  std::string text = "cat >site.exp <<'END'\n";
  for (const auto line : sys::lines(site)) {
    if (line.starts_with("set srcdir ")) {
      text += "set srcdir $env(srcdir)\n";
    } else if (!line.starts_with("source /")) {
      text += fmt::format("{}\n", line);
    }
  }
  return text + "END\n";
}

}  // namespace

std::string shell_script(const model::Settings& settings, const model::JobKey& job,
                         const sys::Variables& variables, const sys::Variables& exported,
                         const sys::Strings& comments) {
  // The command is the runner's own, made in a directory for which the script's then stands.
  const sys::TempDir shared("/tmp");
  const fs::path scratch = shared.path() / "attempt";
  sys::make_directories(scratch);
  const sys::Strings argv =
      dejagnu::Runtest(settings, variables, shared.path()).prepare(job, settings.timeout, scratch).argv;
  const auto word_for = [&](const std::string& word) {
    const std::string quoted =
        sys::shell_quote(sys::replace_all(word, scratch.native(), shared.path().native()));
    return sys::replace_all(quoted, shared.path().native(),
                            quoted.starts_with('\'') ? R"('"$work"')" : R"("$work")");
  };

  std::string text = "#!/bin/sh\n";
  for (const auto& comment : comments) text += fmt::format("# {}\n", sys::printable(comment));
  text += fmt::format("[ -n \"${{SUITE:-}}\" ] || SUITE={}\n", sys::shell_quote(settings.suite.native())) +
          kSetUp;
  for (const auto& entry : fs::directory_iterator(shared.path())) {
    const std::string name = entry.path().filename();
    if (!entry.is_symlink() || name == "testsuite") continue;
    const fs::path target = fs::read_symlink(entry.path());
    const bool is_ours = sys::contains(target.native(), (sys::data_directory() / "harness").native());
    if (!is_ours) text += fmt::format("ln -s {} {}\n", sys::shell_quote(target.native()), name);
  }
  text += variable_lines(settings, exported);
  if (fs::exists(settings.suite / "lib/pdtrace.in")) text += kPdtrace;
  if (settings.check_type == model::CheckType::read1) text += fmt::format(kReadShim, "", "READ1");
  if (settings.check_type == model::CheckType::readmore)
    text += fmt::format(kReadShim, "-DREADMORE", "READMORE");
  text += site_file(sys::read_file(scratch / "site.exp"));

  sys::Strings words = {fmt::format("timeout --foreground -k 5 {} ", settings.file_timeout)};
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
