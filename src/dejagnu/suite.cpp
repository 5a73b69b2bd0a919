#include "dejagnu/suite.h"

#include <glob.h>

#include <set>
#include <utility>

#include "dejagnu/sourcing.h"
#include "dejagnu/sum_file.h"
#include "model/file_names.h"
#include "sys/files.h"
#include "sys/hash.h"

namespace dejagnu {
namespace {

std::string glob_escaped(std::string_view text) { return sys::backslashed(text, R"(\*?[{)"); }

sys::Strings glob_in(const fs::path& suite, const std::string& pattern) {
  glob_t found{};
  glob((glob_escaped(suite.native()) + "/" + pattern).c_str(), GLOB_BRACE, nullptr, &found);
  sys::Strings paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  for (auto& path : paths) path = fs::path(path).lexically_normal().lexically_relative(suite);
  return paths;
}

sys::Strings files_named_by(const fs::path& suite, const std::string& item) {
  sys::Strings files;
  for (const auto& path : glob_in(suite, fs::exists(suite / item) ? glob_escaped(item) : item)) {
    if (fs::is_directory(suite / path)) {
      const auto inside = glob_in(suite, glob_escaped(path) + "/*.exp");
      files.insert(files.end(), inside.begin(), inside.end());
    } else if (path.ends_with(".exp")) {
      files.push_back(path);
    }
  }
  std::erase_if(files, [](const std::string& file) {
    return file.starts_with("../") || file.starts_with("lib/") || file.starts_with("boards/") ||
           file.starts_with("config/") || file == "site.exp";
  });
  return files;
}

// A path that the shell completed from the working directory is as good as one relative to the suite.
std::string relative_to_suite(const fs::path& suite, const std::string& item) {
  std::error_code error;
  if (!fs::path(item).is_absolute() && (fs::exists(suite / item, error) || !fs::exists(item, error)))
    return item;
  return fs::weakly_canonical(item, error).lexically_relative(fs::weakly_canonical(suite, error));
}

// The item as a path or glob in the suite. What is neither there nor here may be the end of a file's path.
std::string spelled_out(const fs::path& suite, const std::string& typed) {
  const std::string item(sys::trim(typed));
  const std::string path = relative_to_suite(suite, item);
  std::error_code error;
  const bool is_elsewhere = fs::path(item).is_absolute() || sys::contains(item, "..") ||
                            (item.ends_with(".exp") && fs::exists(item, error));
  if (is_elsewhere || item != glob_escaped(item) || fs::exists(suite / item, error) ||
      !files_named_by(suite, path).empty())
    return path;
  const sys::Strings files = model::files_named(item, files_named_by(suite, "{*,*/*,*/*/*}/*.exp"));
  model::refuse_ambiguous(item, files);
  return files.size() == 1 ? files[0] : path;
}

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  for (size_t j = 0; j < row.size(); ++j) row[j] = j;
  for (size_t i = 0; i < a.size(); ++i) {
    size_t diagonal = std::exchange(row[0], i + 1);
    for (size_t j = 0; j < b.size(); ++j) {
      diagonal = std::exchange(row[j + 1],
                               std::min({row[j] + 1, row[j + 1] + 1, diagonal + (a[i] == b[j] ? 0 : 1)}));
    }
  }
  return row.back();
}

std::string suggestion_for(const fs::path& suite, const std::string& item) {
  const std::string typed = sys::lower(sys::shorten(item, 200));
  std::string best;
  size_t least = 3;
  for (const auto& path : glob_in(suite, "gdb.*{,/*.exp}")) {
    const fs::path known = sys::lower(path);
    for (const fs::path& form : {known, known.filename(), known.stem(), known.parent_path() / known.stem()}) {
      const size_t distance = edit_distance(typed, form.native());
      if (distance < least && path != item) std::tie(best, least) = std::pair(path, distance);
    }
  }
  return best.empty() ? "" : fmt::format("; did you mean {}?", best);
}

// runtest takes an option with one dash or two, cut short, and with its value after "=" or as the next word.
std::optional<std::string> take_option(sys::Strings& arguments, const std::string& beginning) {
  std::optional<std::string> value;
  for (auto arg = arguments.begin(); arg != arguments.end();) {
    if (!arg->starts_with("--" + beginning) && !arg->starts_with("-" + beginning)) {
      ++arg;
    } else if (const size_t equals = arg->find('='); equals != std::string::npos) {
      value = arg->substr(equals + 1);
      arg = arguments.erase(arg);
    } else if (arg + 1 != arguments.end()) {
      value = *(arg + 1);
      arg = arguments.erase(arg, arg + 2);
    } else {
      sys::fail<sys::UsageError>("runtest's {} needs a value", *arg);
    }
  }
  return value;
}

// In DejaGnu, unix{-m32,-m64} is unix/-m32 and unix/-m64.
void add_variants(const std::string& board, sys::Strings& boards) {
  const size_t open = board.find('{');
  const size_t close = board.find('}', open);
  if (close == std::string::npos) {
    if (std::string name = board_name(board); !sys::has(boards, name)) boards.push_back(std::move(name));
    return;
  }
  for (const auto option : sys::split(std::string_view(board).substr(open + 1, close - open - 1), ',')) {
    add_variants(fmt::format("{}/{}{}", board.substr(0, open), option, board.substr(close + 1)), boards);
  }
}

}  // namespace

void require_suite(const fs::path& suite) {
  if (!fs::is_directory(suite)) sys::fail("the suite {} is not a directory; give --testsuite DIR", suite);
  if (!fs::exists(suite / "lib/gdb.exp") && !fs::exists(suite / "lib/tool/gdb.exp")) {
    sys::fail("{} is not a GDB-style suite: it has no lib/gdb.exp; give the gdb/testsuite directory", suite);
  }
}

sys::Strings select_files(const fs::path& suite, const sys::Strings& items) {
  std::set<std::string> selected;
  for (const auto& item : items) {
    const auto files = files_named_by(suite, spelled_out(suite, item));
    if (files.empty())
      sys::fail("\"{}\" names no test file in {}{}", item, suite, suggestion_for(suite, item));
    selected.insert(files.begin(), files.end());
  }
  for (const auto& file : selected) {
    if (!sys::is_plain_word(file) || sys::contains(file, "=")) {
      sys::fail("runtest cannot run \"{}\": rename it to letters, digits and -_.+,@", file);
    }
  }
  return {selected.begin(), selected.end()};
}

sys::Strings test_directories(const fs::path& suite) {
  std::set<std::string> directories;
  for (const auto& file : glob_in(suite, "gdb.*/*.exp")) directories.insert(fs::path(file).parent_path());
  return {directories.begin(), directories.end()};
}

sys::Strings default_selection(const fs::path& suite) {
  const sys::Strings all = test_directories(suite);
  if (all.empty()) sys::fail("{} has no test files: nothing matches gdb.*/*.exp", suite);
  sys::Strings usual = {"gdb.rocm", "gdb.dwarf2"};
  std::erase_if(usual, [&](const std::string& directory) { return !sys::has(all, directory); });
  return usual.empty() ? all : usual;
}

sys::Strings scope_of(const fs::path& suite, const sys::Strings& items) {
  if (items.empty()) {
    const bool usual = fs::is_directory(suite / "gdb.rocm") || fs::is_directory(suite / "gdb.dwarf2");
    return usual ? sys::Strings{"gdb.rocm/*", "gdb.dwarf2/*"} : sys::Strings{"*"};
  }
  sys::Strings globs;
  for (const auto& item : items) {
    const fs::path path = fs::path(spelled_out(suite, item)).lexically_normal();
    globs.push_back(fs::is_directory(suite / path) ? path / "*" : path);
  }
  return globs;
}

std::string text_hash(const fs::path& suite, const std::string& file) {
  std::vector<fs::path> files = {suite / file};
  std::string hashes;
  for (size_t i = 0; i < files.size(); ++i) {
    const std::string text = sys::read_if_there(files[i]);
    hashes += sys::hash(text);
    for (const auto& name : scan_sourcing(text).sourced) {
      if (const fs::path other = files[0].parent_path() / name; !sys::has(files, other))
        files.push_back(other);
    }
  }
  return sys::hash(hashes).substr(0, 12);
}

void apply_ignored(sys::Strings& runtest_args, sys::Strings& files) {
  const sys::Strings ignored = sys::shell_words(take_option(runtest_args, "ig").value_or(""));
  std::erase_if(
      files, [&](const std::string& file) { return sys::has(ignored, fs::path(file).filename().native()); });
  if (files.empty()) sys::fail("runtest's --ignore leaves no test file");
  for (size_t i = 0; i < runtest_args.size(); ++i) {
    const std::string& word = runtest_args[i];
    const bool is_value = sys::contains(word, "=") || (i > 0 && runtest_args[i - 1].ends_with("_init"));
    if (word.ends_with(".exp") && !is_value)
      sys::fail<sys::UsageError>("name {} among the tests, and not among the arguments for runtest", word);
  }
}

sys::Strings take_boards(sys::Strings& runtest_args, const sys::Strings& otherwise) {
  const std::string list = take_option(runtest_args, "target_bo").value_or(sys::join(otherwise, " "));
  sys::Strings boards;
  for (const auto& word : sys::shell_words(list)) add_variants(word, boards);
  if (boards.empty()) sys::fail<sys::UsageError>("--board and --target_board need the name of a board");
  return boards;
}

}  // namespace dejagnu
