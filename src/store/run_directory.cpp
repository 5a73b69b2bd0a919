#include "store/run_directory.h"

#include <fcntl.h>
#include <unistd.h>

#include "codec/run_text.h"
#include "sys/hash.h"

namespace store {
namespace {

constexpr const char* kHeader = "run.json";
constexpr const char* kAttempts = "attempts.jsonl";
constexpr const char* kEvents = "events.jsonl";
constexpr const char* kBaseline = "baseline.jsonl";

template <typename Consume>
void for_each_line(const fs::path& path, Consume consume) {
  if (!fs::exists(path)) return;
  sys::LineFollower file(path);
  size_t number = 0;
  for (std::string text; !(text = file.new_lines()).empty();) {
    for (const auto line : sys::lines(text)) {
      ++number;
      if (!sys::trim(line).empty()) consume(line, fmt::format("line {} of {}", number, path));
    }
  }
}

// The file is opened anew each time, which is when a network mount shows another machine's writes.
template <typename Consume>
void for_each_new_line(const fs::path& path, size_t& offset, Consume consume) {
  const sys::Fd file = sys::open_file(path, O_RDONLY);
  lseek(file.get(), static_cast<off_t>(offset), SEEK_SET);
  const std::string text = sys::read_some(file, SIZE_MAX);
  for (size_t start = 0, end = 0; (end = text.find('\n', start)) != std::string::npos; start = end + 1) {
    consume(std::string_view(text).substr(start, end - start), path.native());
    offset += end + 1 - start;
  }
}

// What a killed writer left after the last line feed would spoil the next line.
void drop_torn_line(const fs::path& path) {
  const std::string text = sys::read_file(path);
  if (!text.empty() && !text.ends_with('\n')) fs::resize_file(path, text.rfind('\n') + 1);
}

}  // namespace

bool is_run_directory(const fs::path& directory) {
  std::error_code error;
  return fs::is_regular_file(directory / kHeader, error);
}

model::Run read_header(const fs::path& directory) {
  if (!is_run_directory(directory)) sys::fail("{} is not a run directory: it has no {}", directory, kHeader);
  const fs::path header = directory / kHeader;
  return codec::decode_header(sys::read_text(header, 1024 * sys::kMegabyte), header.native());
}

model::Run read_run_directory(const fs::path& directory) {
  model::Run run = read_header(directory);
  for_each_line(directory / kAttempts,
                [&](auto line, auto source) { run.attempts.push_back(codec::decode_attempt(line, source)); });
  if (!run.baseline_id.empty() && !fs::exists(directory / kBaseline)) {
    sys::fail("{} is damaged: it has a baseline, but no {}", directory, kBaseline);
  }
  for_each_line(directory / kBaseline,
                [&](auto line, auto source) { run.baseline.push_back(codec::decode_attempt(line, source)); });
  for_each_line(directory / kEvents, [&](auto line, auto source) { codec::apply_event(line, source, run); });
  return run;
}

void read_news(const fs::path& directory, ReadPosition& position, model::Run& run) {
  for_each_new_line(directory / kAttempts, position.attempts, [&](auto line, auto source) {
    run.attempts.push_back(codec::decode_attempt(line, source));
  });
  for_each_new_line(directory / kEvents, position.events,
                    [&](auto line, auto source) { codec::apply_event(line, source, run); });
}

std::optional<sys::Fd> lock_if_idle(const fs::path& directory) {
  // NFS locks only a file that is open for writing.
  const fs::path path = directory / kAttempts;
  sys::Fd attempts = sys::open_file(path, access(path.c_str(), W_OK) == 0 ? O_WRONLY : O_RDONLY);
  return sys::try_lock(attempts) ? std::optional(std::move(attempts)) : std::nullopt;
}

Recorder::Recorder(fs::path directory)
    : directory_(std::move(directory)),
      attempts_(sys::open_file(directory_ / kAttempts, O_WRONLY | O_CREAT | O_APPEND)),
      events_(sys::open_file(directory_ / kEvents, O_WRONLY | O_CREAT | O_APPEND)) {
  if (!sys::try_lock(attempts_)) sys::fail("another dejaroc is running in {}", directory_);
}

Recorder Recorder::create(const fs::path& directory, const model::Run& run) {
  const auto refuse_used = [&] {
    if (!is_run_directory(directory)) return;
    sys::fail("{0} already holds a run; give another --out, or finish that run with --resume {0}", directory);
  };
  refuse_used();
  sys::make_directories(directory);
  if (!fs::is_empty(directory)) sys::fail("{} is not empty; --out needs a new or empty directory", directory);
  Recorder recorder(directory);
  refuse_used();
  recorder.replace_baseline(run);
  recorder.replace_header(run);
  for (const auto& attempt : run.attempts) recorder.record(attempt);
  return recorder;
}

Recorder Recorder::reopen(const fs::path& directory) {
  if (!is_run_directory(directory)) sys::fail("{} is not a run directory: it has no {}", directory, kHeader);
  Recorder recorder(directory);
  drop_torn_line(directory / kAttempts);
  drop_torn_line(directory / kEvents);
  return recorder;
}

void Recorder::record(const model::Event& event) {
  if (const auto* finished = std::get_if<model::AttemptFinished>(&event)) {
    record(*finished->attempt);
  } else if (const auto line = codec::encode_event(event)) {
    sys::write_all(events_, *line + "\n", directory_ / kEvents);
  }
}

void Recorder::record(const model::Attempt& attempt) {
  sys::write_all(attempts_, codec::encode_attempt(attempt) + "\n", directory_ / kAttempts);
}

void Recorder::replace_header(const model::Run& run) const {
  sys::write_file(directory_ / kHeader, codec::encode_header(run));
}

void Recorder::replace_baseline(const model::Run& run) const {
  if (run.baseline_id.empty()) return;
  sys::AtomicFile baseline(directory_ / kBaseline);
  for (const auto& attempt : run.baseline) baseline.write(codec::encode_attempt(attempt) + "\n");
  baseline.commit();
}

void record_since_green(const fs::path& directory, const model::Run& run) {
  model::Run header = read_header(directory);
  header.since_green = run.since_green;
  sys::write_file(directory / kHeader, codec::encode_header(header));
}

void record_blame(const fs::path& directory, const model::Run& run) {
  const auto lock = lock_if_idle(directory);
  if (!lock) sys::fail("another dejaroc is running in {}", directory);
  model::Run header = read_header(directory);
  header.blame = run.blame;
  sys::write_file(directory / kHeader, codec::encode_header(header));
}

void mark_latest(const fs::path& directory) {
  const fs::path link = directory.parent_path() / ("latest." + sys::random_hex(8));
  fs::create_directory_symlink(directory.filename(), link);
  fs::rename(link, directory.parent_path() / "latest");
}

}  // namespace store
