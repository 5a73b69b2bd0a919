#include "server/access.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>

#include "server/request.h"

namespace server {
namespace {

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

// Digests have one length, so the time tells nothing of the token's length either.
bool matches(std::string_view offered, std::string_view token) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> one{};
  std::array<unsigned char, SHA256_DIGEST_LENGTH> other{};
  SHA256(bytes_of(offered), offered.size(), one.data());
  SHA256(bytes_of(token), token.size(), other.data());
  return CRYPTO_memcmp(one.data(), other.data(), one.size()) == 0 && !token.empty();
}

std::string_view credentials(std::string_view authorization, std::string_view scheme) {
  const bool fits = sys::lower(authorization.substr(0, scheme.size())) == scheme;
  return fits ? sys::trim(authorization.substr(scheme.size())) : "";
}

std::string basic_password(std::string_view authorization) {
  const std::string_view encoded = credentials(authorization, "basic ");
  std::string pair(encoded.size(), '\0');
  if (EVP_DecodeBlock(reinterpret_cast<unsigned char*>(pair.data()), bytes_of(encoded),
                      static_cast<int>(encoded.size())) < 0)
    return {};
  pair.erase(pair.find_last_not_of('\0') + 1);
  return pair.substr(pair.find(':') + 1);
}

std::string offered_in(std::string_view authorization) {
  const std::string_view bearer = credentials(authorization, "bearer ");
  return bearer.empty() ? basic_password(authorization) : std::string(bearer);
}

}  // namespace

bool Access::shows_token(std::string_view authorization) const {
  const std::string offered = offered_in(authorization);
  const bool reads = matches(offered, read_token);
  const bool uploads = matches(offered, upload_token);
  return reads || uploads;
}

void Access::require_reader(std::string_view authorization) const {
  if (!is_private || shows_token(authorization)) return;
  refuse(401, "{}; a browser sends it as the password, with any user name",
         offered_in(authorization).empty() ? "reading needs a token" : "the token is wrong");
}

void Access::require_uploader(std::string_view authorization) const {
  if (upload_token.empty())
    refuse(403, "this server takes no uploads; start it with DEJAROC_TOKEN or --token-file");
  const std::string_view offered = credentials(authorization, "bearer ");
  if (matches(offered, upload_token)) return;
  if (matches(offered, read_token)) refuse(403, "this token can only read");
  refuse(401, "{}",
         offered.empty() ? "an upload needs the header Authorization: Bearer TOKEN" : "the token is wrong");
}

}  // namespace server
