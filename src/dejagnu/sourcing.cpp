#include "dejagnu/sourcing.h"

#include <re2/re2.h>

namespace dejagnu {

Sourcing scan_sourcing(std::string_view tcl) {
  static const RE2 mention(R"(([\w.+@,-]+\.(?:exp\.in|exp\.tcl|exp|tcl|inc))\b)", RE2::Latin1);
  static const RE2 command(R"((?:^|[\[{;]|\buplevel +\S+ |\bcatch )\s*(?:source|load_file)\s+([^;]*))",
                           RE2::Latin1);
  static const RE2 literal_tail(R"((?:^|[/" ])([\w.+@,-]+\.\w+)["\]} \t]*$)", RE2::Latin1);
  static const RE2 absolute(R"(^["{]?(/[^$\["}]+))", RE2::Latin1);
  Sourcing found;
  for (const auto raw : sys::lines(tcl)) {
    const std::string_view line = sys::trim(raw);
    if (line.starts_with('#')) continue;
    std::string name;
    re2::StringPiece rest(line.data(), line.size());
    if (sys::contains(line, ".exp") || sys::contains(line, ".tcl") || sys::contains(line, ".inc")) {
      while (RE2::FindAndConsume(&rest, mention, &name)) found.names.push_back(name);
    }
    std::string argument;
    if (!(sys::contains(line, "source") || sys::contains(line, "load_file")) ||
        !RE2::PartialMatch({line.data(), line.size()}, command, &argument)) {
      continue;
    }
    if (!RE2::PartialMatch(argument, literal_tail, &name) || sys::contains(argument, "env(") ||
        sys::contains(argument, "srcdir/..")) {
      found.unknown = true;
      continue;
    }
    RE2::PartialMatch(argument, absolute, &name);
    found.names.emplace_back(sys::trim(name));
    found.sourced.push_back(found.names.back());
  }
  return found;
}

}  // namespace dejagnu
