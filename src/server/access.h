#pragma once

#include <string>
#include <string_view>

namespace server {

// Who may do what. Tokens are compared in constant time. Each check takes the Authorization header, and
// throws a Refusal that says what is lacking.
struct Access {
  // With none, nobody can upload.
  std::string upload_token;
  std::string read_token;
  bool is_private = false;

  // Either token, as a bearer token or, for browsers, as the password of any user.
  bool shows_token(std::string_view authorization) const;
  // On a private server, such a token.
  void require_reader(std::string_view authorization) const;
  // Only a bearer token, which a browser never adds by itself.
  void require_uploader(std::string_view authorization) const;
};

}  // namespace server
