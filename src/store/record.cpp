#include "store/record.h"

#include <cstdlib>

#include "codec/model_json.h"
#include "codec/run_text.h"
#include "store/check_list.h"
#include "sys/compress.h"

namespace store {
namespace {

// The text of the first such key, as JSON with its quotes.
std::string_view text_in(std::string_view json, std::string_view key) {
  const size_t at = json.find(key);
  if (at == std::string_view::npos) return {};
  json.remove_prefix(at + key.size());
  size_t end = 1;
  while (end < json.size() && json[end] != '"') end += json[end] == '\\' ? 2 : 1;
  return json.substr(0, end + 1);
}

}  // namespace

std::string packed_header(const model::Run& run) {
  codec::Json header = run;
  header.erase("plan");
  if (header.contains("expectations")) {
    for (auto& list : header["expectations"]) list.erase("entries");
  }
  return sys::compress(codec::encode_header(header.get<model::Run>()));
}

CheckListIds write_record(const Database& database, int64_t sequence, const model::Run& run,
                          const std::string& packed_header) {
  std::string lines;
  const auto append = [&](Role role, int64_t number, const std::string& json) {
    lines += fmt::format("{} {} {}\n", static_cast<char>(role), number, json);
  };
  CheckLists lists(database);
  const auto append_attempt = [&](Role role, model::Attempt attempt) {
    const int64_t list = lists.intern(attempt.checks);
    attempt.checks = {};
    append(role, list, codec::encode_attempt(attempt));
    return list;
  };
  for (const auto& job : run.plan) append(Role::job, 0, codec::dump(job));
  for (size_t list = 0; list < run.expectations.size(); ++list) {
    for (const auto& entry : run.expectations[list].entries)
      append(Role::entry, static_cast<int64_t>(list), codec::dump(entry));
  }
  CheckListIds ids;
  for (const auto& attempt : run.attempts) ids[&attempt] = append_attempt(Role::attempt, attempt);
  for (const auto& attempt : run.baseline) append_attempt(Role::baseline, attempt);
  Query(database, "INSERT INTO records VALUES (?, ?, ?)", sequence, Blob{packed_header},
        Blob{sys::compress(lines)})
      .run();
  return ids;
}

SharedContent shared_content_in(std::string_view packed_lines) {
  const std::string lines = sys::decompress(packed_lines);
  SharedContent shared;
  for (const auto line : sys::lines(lines)) {
    const auto role = static_cast<Role>(line[0]);
    if (role == Role::attempt || role == Role::baseline)
      shared.check_lists.insert(std::strtoll(&line[1], nullptr, 10));
    const std::string_view hash = role == Role::attempt ? text_in(line, R"("transcript":)") : "";
    if (hash.size() > 2) shared.transcripts.emplace(hash.substr(1, hash.size() - 2));
  }
  return shared;
}

std::optional<model::Run> read_record(const Database& database, const std::string& id,
                                      const LineFilter& wanted) {
  Query record(database,
               "SELECT header, iif(?2, attempts, '') FROM records JOIN runs ON run = seq WHERE id = ?1", id,
               static_cast<bool>(wanted));
  if (!record.next()) return std::nullopt;
  const std::string source = fmt::format("run {} in {}", id, database.path());
  model::Run run = codec::decode_header(sys::decompress(record.bytes(0)), source);
  if (!wanted) return run;
  const std::string lines = sys::decompress(record.bytes(1));
  CheckLists lists(database);
  for (const auto line : sys::lines(lines)) {
    const auto role = static_cast<Role>(line[0]);
    const std::string_view json = line.substr(line.find('{'));
    if (!wanted(role, text_in(json, R"("file":)"))) continue;
    const int64_t number = std::strtoll(&line[1], nullptr, 10);
    codec::reading(source, [&] {
      const codec::Json value = codec::parse(json, source);
      if (role == Role::job) {
        value.get_to(run.plan.emplace_back());
      } else if (role == Role::entry) {
        value.get_to(run.expectations.at(number).entries.emplace_back());
      } else {
        auto& attempt = role == Role::baseline ? run.baseline.emplace_back() : run.attempts.emplace_back();
        value.get_to(attempt).checks = lists.load(number);
      }
    });
  }
  return run;
}

}  // namespace store
