#pragma once

#include "model/event.h"

// A run as stored text. Callers need no JSON library; `source` names the text in error messages.
namespace codec {

// run.json: all of a run but its attempts and baseline.
std::string encode_header(const model::Run& run);
model::Run decode_header(std::string_view text, std::string_view source);

// One line of attempts.jsonl, without its line feed.
std::string encode_attempt(const model::Attempt& attempt);
model::Attempt decode_attempt(std::string_view line, std::string_view source);

// One line of events.jsonl, for what happened to the run as a whole; nothing for other events.
std::optional<std::string> encode_event(const model::Event& event);
void apply_event(std::string_view line, std::string_view source, model::Run& run);

// The file of --history.
std::string encode_history(const model::History& history);
model::History decode_history(std::string_view text, std::string_view source);

// The file of --jobs-file: what `list --format json` prints, or a part of it.
std::vector<model::JobKey> decode_job_list(std::string_view text, std::string_view source);

}  // namespace codec
