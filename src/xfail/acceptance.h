#pragma once

#include "model/judgement.h"
#include "xfail/list_edits.h"

namespace xfail {

// Which failures of a run to accept. An empty field leaves none out.
struct AcceptFilter {
  sys::Strings files;
  sys::Strings toolchains;
  // Parts of signatures. What follows from a failure goes with it.
  sys::Strings signatures;
  // Also those that a retry cleared.
  bool flaky = false;

  bool limits() const { return !files.empty() || !toolchains.empty() || !signatures.empty(); }
  bool takes(const model::JobKey& job) const;
  bool takes(const model::JudgedFailure& failure) const;
};

// The narrowest entries that make the chosen failures expected ones, in every attempt. They have no reason.
Entries entries_accepting(const model::Run& run, const AcceptFilter& filter);

}  // namespace xfail
