#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/attempt.h"
#include "sys/text.h"

// What an attempt said to its debugger and heard back, without what differs between two runs that do the
// same. Equal transcripts are kept once, under the hash that is Attempt::transcript.
namespace model {

struct Exchange {
  // Empty for what was reported before the first command.
  std::string command;
  std::string reply;
  // What was reported before the next command, each on one line: "PASS: name", "ERROR: why".
  sys::Strings results;

  bool operator==(const Exchange&) const = default;
};

struct Transcript {
  std::vector<Exchange> exchanges;
  // The attempt went on for longer than a transcript may.
  bool is_cut = false;

  bool operator==(const Transcript&) const = default;
};

// That of a job in an earlier run where it went well.
struct GoodTranscript {
  GoodRun run;
  Transcript transcript;
};

inline constexpr size_t kLongestTranscript = 1U << 20U;

// The text of a transcript is that of its exchanges, and then kTranscriptCut if it is cut.
std::string text_of(const Exchange& exchange);
inline constexpr std::string_view kTranscriptCut = "[dejaroc cut the rest]\n";
// Any text is some transcript.
Transcript transcript_in(std::string_view text);

inline constexpr std::string_view kTranscriptsDirectory = "transcripts";
// Its path in the run directory, which is also its name among the logs of an upload and of a stored run.
std::string transcript_name(std::string_view hash);
// Nothing for the name of a log.
std::optional<std::string> transcript_named_by(std::string_view name);

}  // namespace model
