#pragma once

#include "server/request.h"
#include "store/database.h"

// What the server answers, apart from how HTTP carries it.
namespace server {

// It needs no token.
inline constexpr std::string_view kHealthPath = "/api/v1/health";

// A page, or under /api/v1 the same view as JSON. Throws a Refusal.
Reply get(const store::Database& database, Request request);
// An upload. Once this returns, the run is on disk.
Reply put(const store::Database& database, const std::string& id, std::string_view document);
Reply error_reply(const Request& request, const Refusal& refusal);

}  // namespace server
