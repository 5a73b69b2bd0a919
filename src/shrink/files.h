#pragma once

#include <map>
#include <set>

#include "shrink/commands.h"

namespace shrink {

// Where the test's files were, as its commands and its debug information name them.
struct Places {
  fs::path suite;
  // The suite's path as the test saw it, which may be a link that is gone.
  fs::path suite_seen;
  fs::path outputs_seen;
  // Where the outputs are kept now.
  fs::path outputs;
};

// The files that a bug report needs. What the test built goes to its top, and the suite's files to sources/.
class Files {
 public:
  // `log` has the lines that built the programs.
  Files(Places places, std::string_view log);

  // The text with the report's own paths.
  std::string relocated(std::string text) const;
  // Arguments with which the debugger finds the sources there.
  sys::Strings debugger_arguments() const;

  struct Needs {
    std::set<fs::path> files;
    sys::Strings build_lines;
  };
  // What a relocated text names, with all that those were built from or include. With `all_outputs`, also
  // everything else that the test left.
  Needs needs_of(std::string_view text, bool all_outputs) const;
  void copy(const Needs& needs, const fs::path& directory) const;

 private:
  fs::path source_of(const fs::path& name) const;
  void add(const fs::path& name, Needs& needs) const;
  void add_named(std::string_view text, Needs& needs) const;

  Places places_;
  // By their products.
  std::map<fs::path, std::string> build_lines_;
};

}  // namespace shrink
