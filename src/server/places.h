#pragma once

#include <cstddef>
#include <list>
#include <string>

#include "server/http_server.h"

namespace server {

// What a connection holds of the server.
class Occupant {
 public:
  virtual ~Occupant() = default;
  // Ends the connection, which leaves its place at once.
  virtual void close() = 0;

  std::string client;
  // Set from when its request is admitted until the reply is made.
  std::optional<Lane> lane;
  // It has shown a token, and has not yet had all of its reply.
  bool trusted = false;
  size_t unsent_bytes = 0;
};

// Shares out connections and memory. Where either runs short, an occupant must go that has shown no token and
// that the server is waiting for: the one that has kept it waiting longest. For one thread.
class Places {
 public:
  Places(size_t most_connections, size_t most_unsent_bytes)
      : most_connections_(most_connections), most_unsent_bytes_(most_unsent_bytes) {}

  // It is itself closed if nobody else can be.
  void enter(Occupant& occupant);
  void leave(Occupant& occupant);
  // Throws a Refusal if the lane is full.
  void admit(Occupant& occupant, Lane lane);
  // Its reply is made, and waits to be read.
  void hold_reply(Occupant& occupant, size_t bytes);
  void note_progress(Occupant& occupant);
  // Closes those that have neither a request in hand nor a reply to read.
  void close_idle();

 private:
  size_t most_connections_;
  size_t most_unsent_bytes_;
  // By the time of their last progress.
  std::list<Occupant*> occupants_;
};

}  // namespace server
