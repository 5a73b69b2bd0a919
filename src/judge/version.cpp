#include "judge/version.h"

#include <re2/re2.h>

#include "sys/error.h"
#include "sys/text.h"

namespace judge {
namespace {

std::vector<long> parts_of(std::string_view version) {
  std::vector<long> parts;
  for (const auto part : sys::split(version, '.'))
    parts.push_back(std::strtol(std::string(part).c_str(), nullptr, 10));
  return parts;
}

}  // namespace

std::string version_in(std::string_view banner) {
  // A packager's own version stands in parentheses: "GNU gdb (rocm-rel-6.4-47) 15.2".
  static const RE2 aside(R"(\([^)]*\))");
  static const RE2 number(R"((?:^|\s)(\d+(?:\.\d+)+))");
  std::string text(banner);
  RE2::GlobalReplace(&text, aside, "");
  std::string version;
  RE2::PartialMatch(text, number, &version);
  return version;
}

bool in_range(std::string_view version, std::string_view range) {
  static const RE2 comparison(R"(\s*(<=|>=|==|!=|<|>|=|)\s*(\d+(?:\.\d+)*)(?:\.?\*)?\s*)");
  bool inside = !version.empty();
  for (const auto clause : sys::split(range, ',')) {
    std::string relation;
    std::string bound;
    if (!RE2::FullMatch(std::string(clause), comparison, &relation, &bound)) {
      sys::fail(R"("{}" is not a version range such as "<17" or ">=13, <16")", range);
    }
    const auto wanted = parts_of(bound);
    auto found = parts_of(version);
    found.resize(wanted.size());
    if (found == wanted) {
      inside = inside && relation != "<" && relation != ">" && relation != "!=";
    } else {
      inside = inside && (relation == "!=" || relation.starts_with(found < wanted ? '<' : '>'));
    }
  }
  return inside;
}

}  // namespace judge
