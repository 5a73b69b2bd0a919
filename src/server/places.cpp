#include "server/places.h"

#include <algorithm>

namespace server {
namespace {

constexpr ptrdiff_t kMostUploads = 24;
constexpr ptrdiff_t kMostRequests = 128;
constexpr ptrdiff_t kMostOfOneStranger = 64;

bool is_dispensable(const Occupant* occupant) { return !occupant->trusted && !occupant->lane; }

}  // namespace

void Places::enter(Occupant& occupant) {
  occupants_.push_back(&occupant);
  if (occupants_.size() > most_connections_) (*std::ranges::find_if(occupants_, is_dispensable))->close();
}

void Places::leave(Occupant& occupant) { occupants_.remove(&occupant); }

void Places::admit(Occupant& occupant, Lane lane) {
  const ptrdiff_t taken = std::ranges::count(occupants_, std::optional(lane), &Occupant::lane);
  if (lane == Lane::upload && taken >= kMostUploads) refuse(503, "{} uploads are already under way", taken);
  if (taken >= kMostRequests) refuse(503, "{} requests are already waiting", taken);
  const bool trusted = lane == Lane::upload || lane == Lane::token_holder;
  const ptrdiff_t own = std::ranges::count_if(occupants_, [&](const Occupant* other) {
    return other->lane == lane && other->client == occupant.client;
  });
  if (!trusted && own >= kMostOfOneStranger)
    refuse(503, "{} requests from {} are already waiting", own, occupant.client);
  occupant.lane = lane;
  occupant.trusted = trusted;
}

void Places::hold_reply(Occupant& occupant, size_t bytes) {
  occupant.lane.reset();
  occupant.unsent_bytes = bytes;
  note_progress(occupant);
  if (occupant.trusted) return;
  const std::list<Occupant*> newest_first(occupants_.rbegin(), occupants_.rend());
  size_t held = bytes;
  for (Occupant* other : newest_first) {
    if (other == &occupant || !is_dispensable(other) || other->unsent_bytes == 0) continue;
    held += other->unsent_bytes;
    if (held > most_unsent_bytes_) other->close();
  }
}

void Places::note_progress(Occupant& occupant) {
  if (occupants_.remove(&occupant) > 0) occupants_.push_back(&occupant);
}

void Places::close_idle() {
  for (Occupant* occupant : std::list(occupants_)) {
    if (!occupant->lane && occupant->unsent_bytes == 0) occupant->close();
  }
}

}  // namespace server
