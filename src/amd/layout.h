#pragma once

#include "model/judgement.h"

// The console layout of AMD's test_rocgdb.py, whose headings people search their CI logs for.
namespace amd {

// "GCC", "LLVM".
inline std::string toolchain_label(std::string_view toolchain) { return sys::upper(toolchain); }

// The files that AMD's script would call failed under a toolchain, ignored or not; sorted.
sys::Strings failed_files(const model::Judgement& judgement, const std::string& toolchain);

std::string section(std::string_view title);

enum class Listing { flat, grouped };
// COMBINED GDB TESTSUITE ANALYSIS and EXCLUSIVE FAILING TESTS COMPARISON.
std::string analysis(const model::Judgement& judgement, Listing listing);
// FINAL TEST STATUS, to the OVERALL STATUS.
std::string final_status(const model::JudgedRun& judged);
// The OVERALL STATUS alone, after the notes and the reasons for it.
std::string overall_status(const model::JudgedRun& judged);

// The file of --timing.
std::string timing_log_text(const model::Judgement& judgement);

}  // namespace amd
