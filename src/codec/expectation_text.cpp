#include "codec/expectation_text.h"

#include <set>

#include "codec/model_json.h"
#include "sys/hash.h"

namespace codec {
namespace {

constexpr int kFormat = 1;

struct Key {
  std::string_view name;
  Json::value_t type = Json::value_t::string;
};

void require_keys(const Json& object, const std::vector<Key>& known) {
  if (!object.is_object()) sys::fail("it must be an object, and is of type {}", object.type_name());
  for (const auto& member : object.items()) {
    const auto key = std::ranges::find_if(known, [&](Key k) { return k.name == member.key(); });
    if (key == known.end()) {
      sys::Strings names;
      for (const Key& k : known) names.emplace_back(k.name);
      sys::fail("unknown key \"{}\"; the keys are {}", member.key(), sys::join(names, ", "));
    }
    if (member.value().type() != key->type) {
      sys::fail("\"{}\" must be of type {}, and is of type {}", key->name, Json(key->type).type_name(),
                member.value().type_name());
    }
  }
}

// As people paste it: with blanks around it, "./" before it, or from Windows.
std::string clean_path(std::string_view typed) {
  std::string path(sys::trim(typed));
  if (path.find_first_of("*?[") == std::string::npos) std::ranges::replace(path, '\\', '/');
  return path.starts_with("./") ? path.substr(2) : path;
}

void lower_in_place(Json& word) { word = sys::lower(sys::trim(word.get<std::string>())); }

model::Expectation read_entry(Json json) {
  using Type = Json::value_t;
  require_keys(json, {{"file"},
                      {"checks", Type::array},
                      {"pattern"},
                      {"kinds", Type::array},
                      {"cause"},
                      {"when", Type::object},
                      {"expect"},
                      {"reason"},
                      {"bug"},
                      {"owner"},
                      {"expires"}});
  if (json.contains("when")) {
    require_keys(json["when"], {{"toolchain"},
                                {"board"},
                                {"flags"},
                                {"check_type"},
                                {"gpu"},
                                {"branch"},
                                {"compiler"},
                                {"debugger"},
                                {"labels", Type::object}});
    for (auto& condition : json["when"]) {
      if (condition.is_string()) condition = std::string(sys::trim(condition.get<std::string>()));
    }
  }
  // An empty list of checks would otherwise cover the whole file.
  for (const char* key : {"checks", "kinds"}) {
    if (json.contains(key) && json[key].empty()) sys::fail("\"{}\" is empty; fill it or leave it out", key);
  }
  if (json.contains("expect")) lower_in_place(json["expect"]);
  if (json.contains("kinds")) std::for_each(json["kinds"].begin(), json["kinds"].end(), lower_in_place);
  auto entry = json.get<model::Expectation>();
  entry.file = clean_path(entry.file);
  if (entry.file.empty()) sys::fail("it has no \"file\"");
  return entry;
}

std::vector<model::Expectation> read_entries(const Json& document) {
  require_keys(document,
               {{"format", Json::value_t::number_unsigned}, {"name"}, {"expected", Json::value_t::array}});
  std::vector<model::Expectation> entries;
  for (const auto& json : document.at("expected")) {
    try {
      entries.push_back(reading("it", [&] { return read_entry(json); }));
    } catch (const sys::Error& error) {
      sys::fail("entry {}: {}", entries.size() + 1, error.what());
    }
  }
  return entries;
}

bool is_label(const std::string& key) {
  return sys::has(sys::Strings{"generic", "gcc", "llvm"}, sys::lower(key));
}

// AMD's script takes any other key with a list of texts, and passes over it.
IgnoreList other_groups_in(const Json& document) {
  IgnoreList others;
  for (const auto& group : document.items()) {
    if (is_label(group.key())) continue;
    const Json& value = group.value();
    if (!value.is_array() || !std::ranges::all_of(value, &Json::is_string)) {
      sys::fail(
          "unknown key \"{}\"; a list has \"format\" and \"expected\", and AMD's ignore list has "
          "Generic, GCC and LLVM",
          group.key());
    }
    others.emplace_back(group.key(), value.get<sys::Strings>());
  }
  return others;
}

std::vector<model::Expectation> read_ignore_list(const Json& document) {
  if (!document.is_object()) sys::fail("it must be an object, and is of type {}", document.type_name());
  other_groups_in(document);
  constexpr auto kEveryKind = model::all_of<model::Kind>();
  std::vector<model::Expectation> entries;
  for (const auto& group : document.items()) {
    if (!is_label(group.key())) continue;
    const std::string label = sys::lower(group.key());
    for (const auto& file : group.value().get<sys::Strings>()) {
      if (sys::trim(file).empty()) continue;
      entries.push_back({.file = clean_path(file),
                         .kinds = {kEveryKind.begin(), kEveryKind.end()},
                         .when = {.toolchain = label == "generic" ? "" : label},
                         .reason = "on AMD's ignore list"});
    }
  }
  return entries;
}

bool is_ours(const Json& document) { return document.contains("format") || document.contains("expected"); }

}  // namespace

std::string encode_expectations(const model::ExpectationList& list) {
  return dump({{"format", kFormat}, {"name", list.name}, {"expected", list.entries}}, Layout::indented);
}

model::ExpectationList decode_expectations(std::string_view text, std::string_view source,
                                           const std::string& fallback_name) {
  const Json document = parse(text, source);
  const bool ours = is_ours(document);
  if (ours) require_format(document, kFormat, source);
  try {
    model::ExpectationList list;
    list.entries = reading("it", [&] { return ours ? read_entries(document) : read_ignore_list(document); });
    list.name = ours ? document.value("name", fallback_name) : fallback_name;
    list.version = version_of(list.entries);
    return list;
  } catch (const sys::Error& error) {
    sys::fail("{}: {}", source, error.what());
  }
}

bool is_ignore_list(std::string_view text, std::string_view source) { return !is_ours(parse(text, source)); }

std::string id_of(const model::Expectation& entry) {
  const model::When& when = entry.when;
  sys::Strings parts = {entry.file,  when.toolchain, when.board,    when.flags,  when.check_type, when.gpu,
                        when.branch, when.compiler,  when.debugger, entry.cause, entry.pattern};
  parts.emplace_back(name_of(entry.expect));
  for (const auto& [key, value] : when.labels) parts.push_back(fmt::format("label {}={}", key, value));
  for (const auto kind : std::set(entry.kinds.begin(), entry.kinds.end()))
    parts.push_back(fmt::format("kind {}", name_of(kind)));
  for (const auto& check : std::set(entry.checks.begin(), entry.checks.end()))
    parts.push_back("check " + check);
  return sys::hash(sys::join(parts, "\n")).substr(0, 8);
}

std::string version_of(const std::vector<model::Expectation>& entries) {
  return sys::hash(dump(entries)).substr(0, 16);
}

IgnoreList other_groups(std::string_view text, std::string_view source) {
  const Json document = parse(text, source);
  return is_ours(document) ? IgnoreList() : other_groups_in(document);
}

std::string encode_ignore_list(const IgnoreList& list) {
  Json document = Json::object();
  for (const auto& [label, files] : list) document[label] = files;
  return dump(std::move(document), Layout::indented);
}

}  // namespace codec
