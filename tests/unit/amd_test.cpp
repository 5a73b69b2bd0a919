#include <gtest/gtest.h>

#include "amd/argparse.h"
#include "amd/emulation.h"
#include "amd/test_rocgdb_flags.h"

namespace {

std::string read_as(const std::string& line) {
  flags::Program program("test_rocgdb", "", flags::Program::ConfigFile::ignored);
  amd::RocgdbOptions options;
  amd::add_rocgdb_flags(program, options);
  return sys::join(amd::as_argparse_reads(sys::shell_words(line), program.outline().front().flags), " ");
}

TEST(Argparse, ARepeatedListReplacesTheFirst) {
  EXPECT_EQ(read_as("--tests a b --quiet --tests=c"), "--quiet --tests=c");
  EXPECT_EQ(read_as("--toolchain gnu llvm -j4 --tool llvm"), "-j4 --toolchain llvm");
  EXPECT_EQ(read_as("--label a=1 --label b=2"), "--label a=1 --label b=2");
}

TEST(Argparse, AFlagMayBeCutShortButAValueIsLeftAlone) {
  EXPECT_EQ(read_as("--par -j=4 --max=1 --de 5"),
            "--parallel --jobs=4 --max-failed-retries=1 --default-timeout 5");
  EXPECT_EQ(read_as("--runtestflags --tool=x --out --tests"), "--runtestflags --tool=x --out --tests");
  EXPECT_EQ(read_as("--timing --one-by-one"), "--timing --one-by-one");
  EXPECT_THROW(read_as("--test a"), sys::UsageError);
}

TEST(Emulation, WorkersFitTheMemoryUnlessANumberWasAskedFor) {
  EXPECT_EQ(amd::emulated_workers(0, 256, 1000).count, 16);
  EXPECT_EQ(amd::emulated_workers(0, 4, 1000).count, 4);
  EXPECT_EQ(amd::emulated_workers(0, 256, 13.5).count, 5);
  EXPECT_EQ(amd::emulated_workers(0, 256, 13.5).warning, "");
  EXPECT_EQ(amd::emulated_workers(0, 256, 4).count, 1);
  EXPECT_NE(amd::emulated_workers(0, 256, 4).warning, "");
  EXPECT_EQ(amd::emulated_workers(32, 4, 16).count, 32);
  EXPECT_EQ(
      amd::emulated_workers(32, 4, 16).warning,
      "About 40 GB of memory are needed for 32 emulated GPUs, and 16 GB are free, so tests may be killed");
}

}  // namespace
