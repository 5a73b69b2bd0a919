#pragma once

#include "blame/parts.h"
#include "repro/plan.h"

namespace blame {

// A run, and what the command line says about its tools on this machine.
struct Origin {
  const model::JudgedRun* judged = nullptr;
  model::Provenance provenance = model::Provenance::foreign;
  repro::LocalSetup local;
};

// The tools of the good run and of the bad one, under one toolchain, as they are here.
class Sides {
 public:
  // With no good run, the good side is the bad one with what `good.local` names. Throws if the bad side's
  // tools are not here. A part of the good side that is not here, or has changed, is taken from the bad one.
  Sides(const Origin& good, const Origin& bad, const model::JobKey& job);

  Parts differing() const { return differing_; }
  // Why a side may not be here what it was there; empty if it is the same.
  const std::string& doubt_of_good() const { return doubt_of_good_; }
  const std::string& doubt_of_bad() const { return doubt_of_bad_; }

  // A run with no jobs. It may need files of its own, which go into `directory`. Throws if it cannot be made.
  model::Run mix(Parts new_parts, const fs::path& directory) const;
  // "13.1 -> 16.3", for one of kCulprits; empty if there is nothing short to say.
  std::string change_in(Parts part) const;

 private:
  void find_differing();

  model::Run good_;
  model::Run bad_;
  Parts differing_ = 0;
  Parts lost_ = 0;
  std::string doubt_of_good_;
  std::string doubt_of_bad_;
};

}  // namespace blame
