#pragma once

#include "model/subject.h"
#include "subject/file_hashes.h"

namespace subject {

// Finds the facts that take files to be read and tools to be asked; docs/concepts.md lists them. Files count
// by content and not by place, so a tree that CI unpacks anew still matches. What it cannot see is a fact in
// doubt, and no error.
class Survey {
 public:
  // The tools that it asks keep their temporary files in `scratch`.
  Survey(const model::Settings& settings, const std::vector<model::Job>& plan, const fs::path& scratch);

  const model::Facts& facts() const { return facts_; }
  // Of a planned file and all that it may source; nothing if that cannot be known.
  std::optional<std::string> digest_of_test(const std::string& file) const;
  // False if a file was touched after this Unix time, so that attempts may have seen something else.
  bool held_since(double time) const { return files_.untouched_since(time); }

 private:
  FileHashes files_;
  model::Facts facts_;
  std::map<std::string, std::string> tests_;
};

}  // namespace subject
