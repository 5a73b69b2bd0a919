#include "xfail/acceptance.h"

#include <algorithm>
#include <iterator>

#include "judge/entry_maker.h"
#include "judge/verdict.h"
#include "model/file_names.h"

namespace xfail {

using model::Status;

bool AcceptFilter::takes(const model::JobKey& job) const {
  return (files.empty() ||
          std::ranges::any_of(files, [&](auto& typed) { return model::names_file(typed, job.file); })) &&
         (toolchains.empty() || std::ranges::any_of(toolchains, [&](auto& typed) {
            return sys::lower(typed) == sys::lower(job.toolchain);
          }));
}

bool AcceptFilter::takes(const model::JudgedFailure& failure) const {
  return signatures.empty() || std::ranges::any_of(signatures, [&](const std::string& part) {
           return sys::contains(failure.signature, part) ||
                  sys::contains(sys::printable(failure.signature), part);
         });
}

Entries entries_accepting(const model::Run& run, const AcceptFilter& filter) {
  const judge::EntryMaker maker(run);
  Entries entries;
  for (const auto& job : judge::judge(run).jobs) {
    const bool wanted = (job.status == Status::failed && (job.fails_run || filter.limits())) ||
                        (job.status == Status::flaky && (job.fails_run || filter.flaky));
    if (!wanted || !filter.takes(job.key())) continue;
    std::ranges::move(maker.entries_for(job, [&](const auto& failure) { return filter.takes(failure); }),
                      std::back_inserter(entries));
  }
  put_in_order(entries);
  return entries;
}

}  // namespace xfail
