#include "live/changed_tests.h"

#include <re2/re2.h>

#include <map>
#include <set>

#include "subject/file_hashes.h"
#include "sys/process.h"

namespace live {
namespace {

constexpr double kTimeLimit = 120;

std::string git(const fs::path& suite, sys::Strings arguments) {
  arguments.insert(arguments.begin(), {"git", "-c", "core.safecrlf=false"});
  const sys::Output output = sys::capture({.argv = arguments, .directory = suite}, kTimeLimit);
  if (!output.ok()) sys::fail("--changed cannot ask git about {}: it {}", suite, output.complaint());
  return output.text;
}

// Relative to the suite.
std::set<std::string> changed_files(const fs::path& suite, const std::string& commit) {
  const std::string base(sys::trim(git(suite, {"merge-base", "--end-of-options", commit, "HEAD"})));
  const std::string listing =
      git(suite, {"diff", "--name-only", "--no-renames", "--relative", "-z", base, "--"}) +
      git(suite, {"ls-files", "--others", "--exclude-standard", "-z"});
  std::set<std::string> files;
  for (const auto file : sys::split(listing, '\0')) {
    if (!file.empty()) files.emplace(file);
  }
  return files;
}

bool is_tcl(const fs::path& file) {
  return file.extension() == ".exp" || file.extension() == ".tcl" || file.extension() == ".inc";
}

// Which files of a suite use which. A name that Tcl puts together cannot be read, so by the suite's custom a
// test also uses the files beside it that begin with its own name.
class Users {
 public:
  explicit Users(const fs::path& suite) {
    static const RE2 name(R"((?:([\w.+-]+)/)?([\w+-][\w.+-]*\.\w+))", RE2::Latin1);
    for (const auto& file : subject::files_under(suite)) {
      if (fs::path(file).extension() == ".exp") tests_.push_back(file);
      const std::string text = sys::read_if_there(suite / file, sys::kMegabyte);
      for (const auto line : sys::lines(text)) {
        const bool may_name =
            is_tcl(file) ? !sys::trim(line).starts_with('#') : sys::contains(line, "include");
        re2::StringPiece rest(line.data(), line.size());
        for (std::string directory, found; may_name && RE2::FindAndConsume(&rest, name, &directory, &found);)
          mentions_.emplace(found, Mention{file, directory});
      }
    }
  }

  sys::Strings of(const fs::path& used) const {
    sys::Strings users;
    const fs::path home = used.parent_path();
    for (auto [at, end] = mentions_.equal_range(used.filename()); at != end; ++at) {
      const Mention& mention = at->second;
      if (home == "lib" || home == fs::path(mention.file).parent_path() ||
          home.filename() == mention.directory)
        users.push_back(mention.file);
    }
    for (const auto& test : tests_) {
      const std::string_view stem(test.data(), test.size() - 4);
      if (used.extension() != ".exp" && used.native().starts_with(stem) &&
          !has_closer_owner(used, stem.size()))
        users.push_back(test);
    }
    return users;
  }

 private:
  struct Mention {
    std::string file;
    std::string directory;
  };

  // break-idempotent.c is not break.exp's.
  bool has_closer_owner(const fs::path& used, size_t length) const {
    const std::string own = fs::path(used).replace_extension(".exp");
    return own.size() - 4 > length && std::ranges::binary_search(tests_, own);
  }

  sys::Strings tests_;
  std::multimap<std::string, Mention> mentions_;
};

}  // namespace

void keep_changed(sys::Strings& files, const fs::path& suite, const std::string& commit) {
  std::set<std::string> touched = changed_files(suite, commit);
  if (!touched.empty()) {
    const Users users(suite);
    for (sys::Strings pending(touched.begin(), touched.end()); !pending.empty();) {
      const std::string used = std::move(pending.back());
      pending.pop_back();
      // DejaGnu loads these for every test.
      if (used == "lib/gdb.exp" || used.starts_with("config/")) return;
      for (auto& user : users.of(used)) {
        if (touched.insert(user).second) pending.push_back(std::move(user));
      }
    }
  }
  std::erase_if(files, [&](const std::string& file) { return !touched.contains(file); });
  if (files.empty())
    sys::fail("none of these tests has changed since {}, so --changed selects nothing", commit);
}

}  // namespace live
