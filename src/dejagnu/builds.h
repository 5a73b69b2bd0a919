#pragma once

#include <map>

#include "model/check.h"

namespace dejagnu {

// One call of the compiler by a test file.
struct Compile {
  std::string target;
  // Empty if it built.
  std::string output;
  // The suite was told not to report a failure, as for a trial.
  bool quiet = false;
  // These tell the rounds of a loop from a second try: hashes of the call's text and of all the calls that
  // led to it, and the prefix of check names in force. Empty where only the .sum tells of the compile.
  std::string site;
  std::string path;
  std::string prefix;
  std::string sources;
  size_t log_offset = 0;
  // How many results came before it.
  int position = 0;
  // As in model::Failure.
  std::string place;
  std::string inner_place;
};

// Tells the compiles whose failure cost the file some of its checks from those that were trials.
class Builds {
 public:
  void add(Compile compile);
  // Takes each result. Returns the failed compile that a failing check only repeats, if there is one.
  std::optional<Compile> answer(model::Outcome outcome, std::string_view name);

  struct Failed {
    std::vector<Compile> builds;
    std::vector<Compile> probes;
  };
  Failed finish() const;

 private:
  struct Broken {
    Compile compile;
    // The first result after it.
    std::optional<model::Outcome> answer;
    // The file built the same thing in another way.
    bool repaired = false;
  };
  struct Site {
    int calls = 0;
    bool built = false;
  };

  bool is_second_try(const Compile& failed, const Compile& next);
  bool cost_checks(const Broken& broken) const;

  std::vector<Broken> broken_;
  std::map<std::string, Site> sites_;
  int results_ = 0;
  // How many results there were up to the last that tested something.
  int tested_ = 0;
};

}  // namespace dejagnu
