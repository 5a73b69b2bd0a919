#include "model/transcript.h"

#include <array>

#include "model/attempt.h"

namespace model {
namespace {

constexpr std::string_view kCommand = "> ";
constexpr std::string_view kCommandGoesOn = "+ ";
constexpr std::string_view kReply = "  ";
constexpr std::string_view kResult = "= ";
constexpr std::string_view kEnding = ".txt";

}  // namespace

std::string text_of(const Exchange& exchange) {
  std::string text;
  const auto add = [&](std::string_view first, std::string_view later, std::string_view lines) {
    if (lines.empty()) return;
    for (const auto line : sys::split(lines, '\n')) {
      text.append(first).append(line) += '\n';
      first = later;
    }
  };
  add(kCommand, kCommandGoesOn, exchange.command);
  add(kReply, kReply, exchange.reply);
  for (const auto& result : exchange.results) add(kResult, kResult, result);
  return text;
}

Transcript transcript_in(std::string_view text) {
  Transcript transcript{.is_cut = text.ends_with("\n" + std::string(kTranscriptCut))};
  std::vector<Exchange>& exchanges = transcript.exchanges;
  std::string_view previous;
  for (const auto line : sys::split(text, '\n')) {
    const std::string_view mark = line.substr(0, kCommand.size());
    const std::string_view rest = line.substr(mark.size());
    if (!sys::has(std::array{kCommand, kCommandGoesOn, kReply, kResult}, mark)) continue;
    if (mark == kCommand || exchanges.empty()) exchanges.emplace_back();
    Exchange& last = exchanges.back();
    if (mark == kResult) {
      last.results.emplace_back(rest);
    } else if (mark == kReply) {
      last.reply.append(previous == kReply ? "\n" : "").append(rest);
    } else {
      last.command.append(mark == kCommandGoesOn ? "\n" : "").append(rest);
    }
    previous = mark;
  }
  return transcript;
}

std::string transcript_name(std::string_view hash) {
  return fmt::format("{}/{}{}", kTranscriptsDirectory, path_component(hash), kEnding);
}

std::optional<std::string> transcript_named_by(std::string_view name) {
  const std::string hash = fs::path(name).stem();
  return transcript_name(hash) == name ? std::optional(hash) : std::nullopt;
}

}  // namespace model
