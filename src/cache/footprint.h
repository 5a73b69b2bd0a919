#pragma once

#include <map>

#include "cache/entry.h"

namespace cache {

// Gathers what a build's processes do to files, each just before it happens, and makes an entry of that.
// Paths are absolute.
class Footprint {
 public:
  Footprint(const Build& build, const FileStates& states) : build_(build), states_(states) {}

  void see(const std::string& path, Depth depth);
  // `depth` is how much of what was there bears on what will be.
  void change(const std::string& path, Depth depth);
  // A program has started with these words.
  void start(const sys::Strings& argv);
  // The same build might give something else next time. The first reason stays.
  void doubt(std::string reason);
  const std::string& reason_for_doubt() const { return doubt_; }

  // Call it once, when the build has succeeded. It may add a doubt.
  Entry conclude(std::string messages);
  // Whether that entry is right under the build's general key too. If so, it loses what is particular.
  bool generalise(Entry& entry) const;

 private:
  struct Trace {
    Depth depth = Depth::kind;
    FileState before;
    bool changed = false;
  };

  Trace* note(const std::string& path, Depth depth);
  bool is_input(const std::string& path, const Trace& trace, Entry& entry, sys::Strings& temporaries);

  const Build& build_;
  const FileStates& states_;
  std::map<std::string, Trace> traces_;
  std::string doubt_;
  size_t output_bytes_ = 0;
  bool ran_stranger_ = false;
};

}  // namespace cache
