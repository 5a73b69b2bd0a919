#include "codec/run_document.h"

#include <set>

#include "codec/model_json.h"
#include "codec/run_text.h"
#include "sys/compress.h"

namespace codec {
namespace {

// Even logs that hardly compress then leave room for the results.
constexpr size_t kMostLogBytes = 60 * sys::kMegabyte;
constexpr double kLatestTime = 1e10;
constexpr double kLongestTime = 1e8;

bool within(double value, double most) { return value >= 0 && value <= most; }

void require_sense(const model::Run& run) {
  if (!within(run.started, kLatestTime)) sys::fail("its start is no Unix time");
  std::set<model::JobKey> planned;
  for (const auto& job : run.plan) {
    if (!planned.insert(job.key).second) sys::fail("its plan has {} twice", label_of(job.key));
  }
  for (const auto& gpu : run.sick_gpus) {
    if (!within(gpu.time, kLatestTime)) sys::fail("GPU {} fell sick at no Unix time", gpu.device);
  }
  for (const auto& attempt : run.attempts) {
    const std::string job = label_of(attempt.job);
    if (!planned.contains(attempt.job)) sys::fail("it has an attempt of {}, which is not in its plan", job);
    if (!within(attempt.started, kLatestTime) || !within(attempt.seconds, kLongestTime) ||
        !within(attempt.waited, kLongestTime)) {
      sys::fail("an attempt of {} has a time that cannot be", job);
    }
    for (const auto& failure : attempt.failures) {
      if (failure.position < 0 || failure.ordinal < 0 || failure.log_line < 0)
        sys::fail("a failure of {} has a negative position", job);
    }
  }
}

void read_line(const Json& line, RunDocument& document) {
  if (line.contains("attempt")) {
    document.run.attempts.push_back(line["attempt"].get<model::Attempt>());
  } else if (line.contains("baseline")) {
    document.run.baseline.push_back(line["baseline"].get<model::Attempt>());
  } else {
    document.logs[line.at("log").get<std::string>()] = line.at("text").get<std::string>();
  }
}

}  // namespace

PackedRun encode_document(const model::Run& run, const sys::Strings& log_names,
                          const std::function<std::string(const std::string& name)>& read_log) {
  std::string text = encode_header(run);
  std::erase(text, '\n');
  text += '\n';
  for (const auto& attempt : run.attempts)
    text += fmt::format("{{\"attempt\":{}}}\n", encode_attempt(attempt));
  for (const auto& attempt : run.baseline)
    text += fmt::format("{{\"baseline\":{}}}\n", encode_attempt(attempt));

  PackedRun packed;
  size_t log_bytes = 0;
  for (const auto& name : log_names) {
    std::string log = read_log(name);
    if (log.empty()) continue;
    const std::string line = dump({{"log", name}, {"text", std::move(log)}}) + "\n";
    const size_t cost = sys::compress(line).size();
    if (line.size() > kLongestDocumentLine || log_bytes + cost > kMostLogBytes ||
        text.size() + line.size() > kLargestUnpackedDocument) {
      ++packed.logs_left_out;
      continue;
    }
    log_bytes += cost;
    text += line;
  }
  packed.bytes = sys::compress(text);
  return packed;
}

RunDocument decode_document(std::string_view bytes, std::string_view source) {
  const std::string text = sys::decompress(bytes, kLargestUnpackedDocument);
  if (static_cast<size_t>(std::count(text.begin(), text.end(), '\n')) > kMostDocumentLines)
    sys::fail("{} has more than the limit of {} lines", source, kMostDocumentLines);
  const auto lines = sys::lines(text);
  if (lines.empty()) sys::fail("{} is empty", source);

  RunDocument document;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string place = fmt::format("line {} of {}", i + 1, source);
    if (lines[i].size() > kLongestDocumentLine)
      sys::fail("{} is longer than the limit of {} MB", place, kLongestDocumentLine / sys::kMegabyte);
    if (i == 0) {
      document.run = decode_header(lines[i], place);
    } else if (!sys::trim(lines[i]).empty()) {
      reading(place, [&] { read_line(parse(lines[i], place), document); });
    }
  }
  try {
    require_sense(document.run);
  } catch (const sys::Error& error) {
    sys::fail("{} is malformed: {}", source, error.what());
  }
  return document;
}

}  // namespace codec
