// dejaroc-build CACHE TREE JOURNAL use|trial|verify COMPILER ARGUMENTS...
//
// Stands in for one call of a compiler: it gives that call's products, messages and exit status.

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "cache/journal.h"
#include "cache/store.h"
#include "cache/tracer.h"
#include "sys/files.h"

namespace cache {
namespace {

class CachedBuild {
 public:
  CachedBuild(Build build, const fs::path& cache, fs::path journal)
      : build_(std::move(build)),
        store_(cache),
        journal_(std::move(journal)),
        general_key_(general_key(build_)) {}

  // Returns a wait status.
  int run(bool verifies) {
    std::optional<Entry> kept = general_key_ ? store_.find(*general_key_, build_) : std::nullopt;
    if (!kept) {
      exact_key_ = exact_key(build_);
      kept = store_.find(exact_key_, build_);
    }
    if (kept && !verifies && try_to_restore(*kept)) return 0;

    Footprint footprint(build_, store_.states());
    const auto traced = trace(build_, footprint);
    if (!traced) {
      note(kNotKept, "it cannot be traced");
      become(build_);
    }
    try {
      if (traced->status != 0) footprint.doubt("it failed");
      Entry entry = footprint.conclude(traced->messages);
      if (kept && verifies) {
        const auto difference =
            traced->status == 0 ? first_difference(*kept, entry, build_) : "the exit status";
        if (difference) store_.forget(exact_key_.empty() ? general_key_.value_or("") : exact_key_);
        note(difference ? kDiffers : kSame, difference.value_or(""));
      } else if (kept || !footprint.reason_for_doubt().empty()) {
        note(kNotKept, kept ? "its entry could not be restored" : footprint.reason_for_doubt());
      } else {
        const std::string& key = general_key_ && footprint.generalise(entry) ? *general_key_ : exact_key_;
        note(kKept, std::to_string(store_.put(key, entry)));
      }
    } catch (const std::exception& error) {
      note(kNotKept, error.what());
    }
    return traced->status;
  }

 private:
  bool try_to_restore(const Entry& entry) const try {
    restore(entry, build_);
    sys::write_all(STDOUT_FILENO, entry.messages, "the compiler's messages");
    note(kSaved, "");
    return true;
  } catch (const std::exception&) {
    return false;
  }

  // A line that is lost only spoils the count.
  void note(std::string_view word, std::string_view more) const {
    const sys::Fd file(open(journal_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    dprintf(file.get(), "%s\n", fmt::format("{} {}", word, sys::printable(more)).c_str());
  }

  Build build_;
  Store store_;
  fs::path journal_;
  std::optional<std::string> general_key_;
  std::string exact_key_;
};

}  // namespace
}  // namespace cache

int main(int argc, char** argv) {
  constexpr int kOwnWords = 5;
  if (argc <= kOwnWords) return 2;
  const mode_t mask = umask(0);
  umask(mask);
  // It may have been deleted since the run began.
  mkdir(argv[1], S_IRWXU);
  cache::Build build{.argv = {argv + kOwnWords, argv + argc},
                     .tree = argv[2],
                     .umask = mask,
                     .is_trial = std::string_view(argv[4]) == "trial"};
  try {
    build.variables = sys::own_variables();
    build.directory = fs::current_path();
    const int status = cache::CachedBuild(build, argv[1], argv[3]).run(std::string_view(argv[4]) == "verify");
    if (WIFSIGNALED(status)) raise(WTERMSIG(status));
    return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
  } catch (const std::exception&) {
    cache::become(build);
  }
}
