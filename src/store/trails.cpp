#include "store/trails.h"

#include <algorithm>
#include <array>
#include <memory>
#include <set>
#include <utility>

#include "store/dashboard.h"
#include "store/sql.h"

namespace store {
namespace {

using model::Status;

// Fills in the runs and the tracks, and gives the sequence number of each run.
std::vector<int64_t> read_runs(const Database& database, const TriageQuery& query, Trails& found) {
  const Window& window = query.window;
  auto tracks = list_tracks(database, {window.branch, query.configuration, query.pull_requests});
  std::erase_if(tracks, [&](const ConfigurationRuns& track) {
    return (!window.toolchain.empty() && track.configuration.toolchain != window.toolchain) ||
           (!window.board.empty() && track.configuration.board != window.board);
  });
  std::map<std::pair<double, int64_t>, std::pair<std::string, std::vector<const ConfigurationRuns*>>> runs;
  std::set<int64_t> incomplete;
  for (const auto& track : tracks) {
    for (const RunRow& run : track.runs) {
      if (run.origin == model::Origin::repro) continue;
      auto& [id, own] = runs[{run.started, run.sequence}];
      id = run.id;
      own.push_back(&track);
      if (run.verdict == model::Verdict::incomplete) incomplete.insert(run.sequence);
    }
  }
  while (window.last_runs > 0 && std::ssize(runs) > window.last_runs) runs.erase(runs.begin());

  std::vector<int64_t> sequences;
  for (const auto& [time, run] : runs) {
    for (const ConfigurationRuns* track : run.second) {
      auto [place, is_new] = found.past.tracks.try_emplace(track->id);
      if (is_new) place->second.configuration = track->configuration;
      place->second.runs.push_back(sequences.size());
    }
    found.run_ids.push_back(run.first);
    found.incomplete_runs += incomplete.count(time.second);
    found.past.started.push_back(time.first);
    sequences.push_back(time.second);
  }
  return sequences;
}

std::string text_of(Query& query, int64_t id) {
  if (!query.with(id).next()) sys::fail("the database is damaged: name {} is missing", id);
  return query.bytes(0);
}

// The results have only each job's leading signature.
void find_hidden(const Database& database, const std::vector<int64_t>& sequences,
                 std::vector<trends::Trail>& trails) {
  std::map<int64_t, size_t> places;
  for (const int64_t sequence : sequences) places.emplace(sequence, places.size());
  Query last_run(
      database,
      "SELECT run FROM signatures JOIN results ON run = last_run AND results.file = signatures.file "
      "WHERE signatures.signature = ? AND signatures.file = ? AND configuration = ? AND "
      "status BETWEEN 1 AND 3");
  for (trends::Trail& trail : trails) {
    const auto sequence = last_run.with(trail.signature, trail.file, trail.configuration).single();
    if (const auto place = places.find(sequence.value_or(-1));
        place != places.end() && place->second > trail.last().run)
      trail.last_hidden = place->second;
  }
}

}  // namespace

model::JobKey Trails::job_of(const trends::Trail& trail) const {
  const model::Configuration& configuration = past.tracks.at(trail.configuration).configuration;
  return {files.at(trail.file), configuration.toolchain, configuration.board};
}

Trails read_trails(const Database& database, const TriageQuery& query) {
  Trails found;
  const std::vector<int64_t> sequences = read_runs(database, query, found);

  // The condition must read as the index's own.
  static_assert(std::array{Status{1}, Status{2}, Status{3}} ==
                std::array{Status::failed, Status::flaky, Status::expected});
  Query row(database,
            "SELECT file, configuration, signature, status, milliseconds, wasted FROM results INDEXED BY "
            "results_with_failures WHERE run = ? AND status BETWEEN 1 AND 3");
  std::map<std::array<int64_t, 3>, std::vector<trends::Sighting>> sightings;
  for (size_t run = 0; run < sequences.size(); ++run) {
    for (row.with(sequences[run]); row.next();) {
      if (!found.past.tracks.contains(row.integer(1))) continue;
      const auto status = static_cast<Status>(row.integer(3));
      const double lost = row.real(5) + (status == Status::flaky ? 0 : row.real(4));
      sightings[{row.integer(0), row.integer(1), row.integer(2)}].push_back({run, status, lost / 1000});
    }
  }

  Query file_name(database, "SELECT name FROM files WHERE id = ?");
  Query word(database, "SELECT text FROM words WHERE id = ?");
  for (auto& [key, own] : sightings) {
    const auto [file, configuration, signature] = key;
    if (!found.files.contains(file)) found.files[file] = text_of(file_name, file);
    found.trails.push_back({text_of(word, signature), file, configuration, std::move(own)});
  }
  find_hidden(database, sequences, found.trails);
  std::ranges::stable_sort(found.trails, {}, [&](const trends::Trail& trail) -> const std::string& {
    return found.files.at(trail.file);
  });

  const auto tested = std::make_shared<Query>(
      database,
      "SELECT 1 FROM results WHERE run = ? AND file = ? AND configuration = ? AND status NOT IN (?, ?)");
  found.past.has_tested = [tested, sequences](size_t run, int64_t file, int64_t configuration) {
    return tested->with(sequences[run], file, configuration, Status::not_run, Status::skipped)
        .single()
        .has_value();
  };
  return found;
}

}  // namespace store
