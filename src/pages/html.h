#pragma once

#include <functional>

#include "codec/json.h"
#include "model/attempt.h"

// Renders JSON values, the same that the API gives, through the Mustache templates of src/pages/templates/.
// Every value is made printable and escaped. A tag may pass its value through filters, as
// {{seconds|duration}}; page_filters.h lists them. Null, false, "" and [] are false.
namespace pages {

// Where a page will stand.
struct Site {
  // By a server, under the path `root`, or else as a file by itself.
  bool served = false;
  std::string root;
  // What {{job_url}} gives for the run, file, toolchain and board that are in scope; empty for no link.
  std::function<std::string(const std::string& run, const model::JobKey& job)> job_url;
};

// The template NAME.html.
std::string html_part(const std::string& name, const codec::Json& view, const Site& site);

struct Page {
  std::string html;
  // Allows the page's own style and script, and nothing else. The page also states it itself.
  std::string security_policy;
};

// A whole document around rendered parts. `section` is the entry of the navigation that it belongs to.
Page html_page(const std::string& title, const std::string& section, const std::string& parts,
               const Site& site);

}  // namespace pages
