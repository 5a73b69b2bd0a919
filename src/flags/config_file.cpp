#include "flags/config_file.h"

// toml++ asserts on some malformed files, such as "[" before a comment, and reports them well without that.
#define TOML_ASSERT(condition) static_cast<void>(0)
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>
#include <utf8.h>

#include <map>

#include "sys/files.h"

namespace flags {
namespace {

class ConfigReader {
 public:
  explicit ConfigReader(const fs::path& path)
      : path_(path), text_(sys::read_text(path, sys::kMegabyte)), lines_(sys::split(text_, '\n')) {}

  std::vector<ConfigEntry> read() {
    try {
      add_table(toml::parse(text_), {}, "");
    } catch (const toml::parse_error& error) {
      sys::fail<sys::UsageError>("{}: this is not TOML: {}", place_of(error.source()), error.description());
    }
    return std::move(entries_);
  }

 private:
  std::string place_of(const toml::source_region& source) const {
    return fmt::format("{}:{}", path_, source.begin.line);
  }

  void add_table(const toml::table& table, const sys::Strings& section, const std::string& prefix) {
    for (const auto& [name, node] : table) {
      const std::string key = prefix + std::string(name.str());
      if (const toml::table* inner = node.as_table()) {
        sys::Strings command = section;
        command.push_back(sys::lower(name.str()));
        add_table(*inner, command, key + ".");
      } else {
        add_entry({.section = section,
                   .flag = sys::replace_all(sys::lower(name.str()), "_", "-"),
                   .key = key,
                   .place = place_of(name.source())},
                  node);
      }
    }
  }

  void add_entry(ConfigEntry entry, const toml::node& node) {
    // To TOML, fail-fast and Fail_Fast are two keys.
    const auto [other, is_new] = places_.try_emplace({entry.section, entry.flag}, entry.place);
    if (!is_new)
      sys::fail<sys::UsageError>("{}: {} is also set at {}", entry.place, entry.key, other->second);
    if (const toml::array* list = node.as_array()) {
      for (const auto& element : *list) entry.values.push_back(text_of(element, entry.key));
    } else {
      entry.values.push_back(text_of(node, entry.key));
    }
    if (const auto* whole = node.as_integer()) entry.number = fmt::to_string(whole->get());
    if (const auto* real = node.as_floating_point()) entry.number = fmt::to_string(real->get());
    entries_.push_back(std::move(entry));
  }

  std::string text_of(const toml::node& node, const std::string& key) const {
    const auto refuse = [&](const char* what) {
      sys::fail<sys::UsageError>("{}: {} may not hold {}", place_of(node.source()), key, what);
    };
    if (!node.is_value()) refuse("a table or a list inside a list");
    if (!node.is_string()) return spelling_of(node.source());
    const std::string& text = node.as_string()->get();
    if (text.find('\0') != std::string::npos) refuse("a zero byte");
    return text;
  }

  // Columns count characters, from 1. The parser has seen to it that the text is UTF-8.
  std::string spelling_of(const toml::source_region& source) const {
    const std::string_view line = lines_.at(source.begin.line - 1);
    const char* begin = line.begin();
    utf8::advance(begin, source.begin.column - 1, line.end());
    return std::string(line.substr(begin - line.begin(), source.end.column - source.begin.column));
  }

  fs::path path_;
  std::string text_;
  std::vector<std::string_view> lines_;
  std::vector<ConfigEntry> entries_;
  std::map<std::pair<sys::Strings, std::string>, std::string> places_;
};

}  // namespace

std::vector<ConfigEntry> read_config_file(const fs::path& path) { return ConfigReader(path).read(); }

}  // namespace flags
