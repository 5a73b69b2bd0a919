#include "runner/masked_transcript.h"

#include <re2/re2.h>

#include <algorithm>

#include "judge/masks.h"
#include "model/transcript.h"
#include "sys/files.h"
#include "sys/hash.h"

namespace runner {
namespace {

using dejagnu::Record;

constexpr size_t kLongestReply = 8192;
constexpr size_t kLongestLine = 500;
// Masking shortens a text, by an amount that depends on what it masks. So more is read than is kept.
constexpr size_t kReadFactor = 4;

// The log from a command up to the next, without the suite's results, which can land in the middle of a line.
std::string heard_after(std::span<const Record> exchange, std::string_view log, size_t end) {
  size_t at = std::min(exchange[0].log_offset, log.size());
  end = std::clamp(end, at, std::min(log.size(), at + kReadFactor * kLongestReply));
  std::string heard;
  for (const Record& record : exchange) {
    if (record.log_offset < at || record.log_offset > end) continue;
    if (record.type == Record::Type::debugger) end = record.log_offset;
    if (record.type != Record::Type::line || !log.substr(record.log_offset).starts_with(record.text + "\n"))
      continue;
    heard += log.substr(at, record.log_offset - at);
    at = std::min(end, record.log_offset + record.text.size() + 1);
  }
  return heard.append(log.substr(at, end - at));
}

// What comes through the debugger's terminal ends its lines with CR LF, and the suite's own chatter does not.
std::string reply_in(std::string_view heard, std::string_view command) {
  static const RE2 prompt(R"((?:\([\w-]{0,8}gdb\) ?)+)", RE2::Latin1);
  static const RE2 other_program(R"((?:[\w:]*spawn|Executing on \w+:) )", RE2::Latin1);
  std::vector<std::string_view> lines;
  for (std::string_view line : sys::split(heard, '\n')) {
    const bool is_heard = line.ends_with('\r') || line.end() == heard.end();
    re2::StringPiece rest(line.data(), line.size());
    if (line.starts_with('(')) RE2::Consume(&rest, prompt);
    line = {rest.data(), rest.size()};
    if (RE2::Consume(&rest, other_program)) break;
    line = line.substr(0, line.find_last_not_of("\r ") + 1);
    if (is_heard && !line.empty()) lines.push_back(line);
  }
  const auto echo = std::ranges::find(lines, command.substr(0, command.find('\n')));
  std::string reply = sys::join({echo == lines.end() ? lines.begin() : echo + 1, lines.end()}, "\n");
  std::erase(reply, '\r');
  return reply;
}

// As from print/x, and too short or too long for an address that moves.
bool is_plain_number(const std::string& reply) {
  static const RE2 number(R"(\$\d{1,9} = 0x(?:[0-9a-f]{1,8}|[1-9a-f][0-9a-f]{12,31}))");
  return RE2::FullMatch(reply, number);
}

class Transcriber {
 public:
  Transcriber(std::string_view log, const std::vector<dejagnu::Mask>& masks, std::string_view file)
      : log_(log), masks_(masks), file_(file) {}

  // The records are a command and those that follow it, or those before the first.
  model::Exchange exchange_of(std::span<const Record> records, size_t end) const {
    model::Exchange exchange;
    if (is_command(records[0])) {
      const std::string_view command = sys::trim(records[0].text);
      exchange.command = command.empty() ? "(empty line)" : masked(command, kLongestLine);
      const std::string reply = reply_in(heard_after(records, log_, end), command);
      exchange.reply = is_plain_number(reply) ? reply : masked(reply, kLongestReply);
    }
    for (const Record& record : records) {
      if (record.type != Record::Type::line) continue;
      const std::string_view message = sys::trim(record.text);
      if (const auto result = dejagnu::parse_result(message)) {
        exchange.results.push_back(fmt::format("{}: {}", name_of(result->outcome),
                                               one_line(dejagnu::without_file_prefix(result->name, file_))));
      } else if (message.starts_with("ERROR:")) {
        exchange.results.push_back(one_line(message));
      }
    }
    return exchange;
  }

  static bool is_command(const Record& record) { return record.type == Record::Type::command; }

 private:
  std::string masked(std::string_view text, size_t limit) const {
    return sys::shorten(judge::masked(apply_masks(text.substr(0, kReadFactor * limit), masks_)), limit);
  }

  std::string one_line(std::string_view text) const {
    return masked(text.substr(0, text.find_first_of("\r\n")), kLongestLine);
  }

  std::string_view log_;
  const std::vector<dejagnu::Mask>& masks_;
  std::string_view file_;
};

}  // namespace

std::string masked_transcript(std::span<const Record> records, std::string_view log,
                              const std::vector<dejagnu::Mask>& masks, std::string_view file) {
  std::string text;
  if (std::ranges::none_of(records, Transcriber::is_command)) return text;
  const Transcriber transcriber(log, masks, file);
  for (auto first = records.begin(); first != records.end();) {
    const auto next = std::find_if(first + 1, records.end(), Transcriber::is_command);
    const std::string more = text_of(
        transcriber.exchange_of({first, next}, next == records.end() ? log.size() : next->log_offset));
    if (text.size() + more.size() + model::kTranscriptCut.size() > model::kLongestTranscript)
      return text.append(model::kTranscriptCut);
    text += more;
    first = next;
  }
  return text;
}

std::string keep_transcript(const std::string& text, const fs::path& run_directory) {
  if (text.empty()) return {};
  try {
    std::string hash = sys::hash(text);
    const fs::path path = run_directory / model::transcript_name(hash);
    sys::make_directories(path.parent_path());
    sys::write_file(path, text);
    return hash;
  } catch (const sys::Error&) {
    return {};
  }
}

}  // namespace runner
