#include "pages/html.h"

#include <deque>
#include <kainjow/mustache.hpp>
#include <mutex>

#include "pages/page_files.h"
#include "pages/page_filters.h"
#include "sys/hash.h"

namespace pages {
namespace {

using codec::Json;
using kainjow::mustache::data;

// Lets a template read JSON in place.
class JsonContext : public kainjow::mustache::basic_context<std::string> {
 public:
  JsonContext(const Json& view, const Site& site)
      : site_(site), frame_({{"served", site.served}, {"root", site.root}}), scopes_{&frame_, &view} {}

  void push(const data* value) override { scopes_.push_back(sources_.at(value)); }
  void pop() override { scopes_.pop_back(); }
  const data* get_partial(const std::string& /*name*/) const override { return nullptr; }

  const data* get(const std::string& tag) const override {
    const auto steps = sys::split(tag, '|');
    const Json* value = steps[0] == "job_url" ? &derived_.emplace_back(job_url()) : &find(steps[0]);
    for (size_t i = 1; i < steps.size(); ++i) value = &derived_.emplace_back(filtered(*value, steps[i]));
    return wrap(*value, steps.back());
  }

 private:
  const Json& find(std::string_view name) const {
    static const Json nothing;
    if (name == ".") return *scopes_.back();
    if (const size_t dot = name.rfind('.'); dot != std::string_view::npos) {
      const Json& parent = find(name.substr(0, dot));
      const auto member = parent.find(name.substr(dot + 1));
      return member == parent.end() ? nothing : *member;
    }
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      if (const auto member = (*scope)->find(name); member != (*scope)->end()) return *member;
    }
    return nothing;
  }

  std::string job_url() const {
    return site_.job_url(find("run"), {find("file"), find("toolchain"), find("board")});
  }

  const data* wrap(const Json& value, std::string_view last_step) const {
    if (value.is_array()) {
      wrapped_.emplace_back(kainjow::mustache::list(value.size(), data(true)));
      for (size_t i = 0; i < value.size(); ++i) sources_[&wrapped_.back().list_value()[i]] = &value[i];
    } else if (value.is_string() && !value.get_ref<const std::string&>().empty()) {
      const auto& text = value.get_ref<const std::string&>();
      wrapped_.emplace_back(last_step == "lines" ? sys::printable_lines(text) : sys::printable(text));
    } else if (value.is_number()) {
      wrapped_.emplace_back(value.dump());
    } else {
      wrapped_.emplace_back(value.is_object() || value == true);
    }
    sources_[&wrapped_.back()] = &value;
    return &wrapped_.back();
  }

  const Site& site_;
  const Json frame_;
  std::vector<const Json*> scopes_;
  // The library keeps pointers to what get() returns.
  mutable std::deque<Json> derived_;
  mutable std::deque<data> wrapped_;
  mutable std::unordered_map<const data*, const Json*> sources_;
};

// The library would parse a partial again at each use.
std::string with_partials(std::string_view name) {
  std::string text(sys::trim(page_files().at(std::string(name) + ".html")));
  for (size_t at = text.find("{{>"); at != std::string::npos; at = text.find("{{>", at)) {
    const size_t end = text.find("}}", at);
    text.replace(at, end + 2 - at, with_partials(text.substr(at + 3, end - at - 3)));
  }
  return text;
}

kainjow::mustache::mustache& template_named(const std::string& name) {
  static std::mutex mutex;
  static std::map<std::string, kainjow::mustache::mustache> parsed;
  const std::lock_guard lock(mutex);
  if (!parsed.contains(name)) parsed.emplace(name, with_partials(name));
  auto& found = parsed.at(name);
  if (!found.is_valid())
    throw std::logic_error(fmt::format("the template {}: {}", name, found.error_message()));
  return found;
}

}  // namespace

std::string html_part(const std::string& name, const Json& view, const Site& site) {
  JsonContext context(view, site);
  std::ostringstream html;
  template_named(name).render(context, html);
  return std::move(html).str() + "\n";
}

Page html_page(const std::string& title, const std::string& section, const std::string& parts,
               const Site& site) {
  const std::string nonce = sys::random_hex(32);
  const std::string policy = fmt::format(
      "default-src 'none'; style-src 'nonce-{0}'; script-src 'nonce-{0}'; img-src data:; form-action 'self'; "
      "base-uri 'none'",
      nonce);
  const Json frame = {{"title", title}, {"section", section}, {"policy", policy}};
  return {fmt::format(
              "{1}<style nonce=\"{0}\">\n{2}</style>\n</head>\n<body>\n{3}<main id=\"main\">\n{4}</main>\n"
              "<script nonce=\"{0}\">\n{5}</script>\n</body>\n</html>\n",
              nonce, html_part("head", frame, site), page_files().at("style.css"),
              html_part("navigation", frame, site), parts, page_files().at("script.js")),
          policy};
}

}  // namespace pages
