#pragma once

#include <memory>

#include "dejagnu/runtest.h"
#include "model/run.h"
#include "sys/process.h"

namespace runner {

// One attempt, as its driver sees it.
struct Launch {
  model::JobKey job;
  std::vector<model::Gpu> devices;
  fs::path scratch;
  // In place of the job's file, a trivial program is built and debugged.
  // These are its languages, as the suite names them.
  sys::Strings tool_check;
  dejagnu::AttemptOptions options;

  // What the process prints, and the log that records point into.
  fs::path output() const { return scratch / "output.txt"; }
  fs::path log() const { return scratch / "gdb.log"; }
};

// No attempt can work, so it ends the run. Any other error in an attempt fails that attempt alone.
class SetUpError : public sys::Error {
 public:
  using Error::Error;
};

// Knows one kind of suite: how to start a job, and how to read what it reports. Called from many threads.
class Driver {
 public:
  virtual ~Driver() = default;

  // What messages call the process of an attempt.
  virtual std::string_view program_name() const = 0;
  // Whether that process says when it needs its GPU. If not, it holds the device throughout.
  virtual bool asks_for_gpu() const = 0;

  // Whether a tool that fails can make it skip, so that a skip needs a second asking.
  virtual bool probes() const = 0;
  // Empty if unknown.
  virtual std::string text_hash(const model::JobKey& job) const = 0;

  // The command holds only the variables that the driver adds to the sandbox's.
  virtual sys::Command prepare(const Launch& launch) = 0;
  // The file to follow while the attempt runs, and what each of its lines means.
  virtual fs::path followed_file(const Launch& launch) const = 0;
  virtual std::optional<dejagnu::Record> parse(std::string_view line) const = 0;
  // The process is gone: leave the log in its place, and amend the records.
  virtual void conclude(const Launch& launch, const sys::Exit& exit,
                        std::vector<dejagnu::Record>& records) = 0;
  virtual std::vector<dejagnu::Mask> masks(const Launch& launch) const = 0;
  // The attempt was healthy, so later ones may build on what it found out.
  virtual void learn_from(const Launch& launch) = 0;
};

// `shared` is a directory with a safe path that lasts for the run.
std::unique_ptr<Driver> make_dejagnu_driver(const model::Settings& settings, const sys::Variables& variables,
                                            const fs::path& shared);
std::unique_ptr<Driver> make_agent_driver(const model::AgentSuite& suite);

inline std::unique_ptr<Driver> make_driver(const model::Settings& settings, const sys::Variables& variables,
                                           const fs::path& shared) {
  return settings.agent ? make_agent_driver(*settings.agent)
                        : make_dejagnu_driver(settings, variables, shared);
}

}  // namespace runner
