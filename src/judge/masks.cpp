#include "judge/masks.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

namespace judge {
namespace {

struct Rule {
  // Its one group is the part that changes.
  std::string_view pattern;
  // Empty for a part that only looks as if it changed.
  std::string_view any;
};

// Finds the parts of many rules in one pass. Of two that begin at one place, the earlier rule wins.
class Finder {
 public:
  explicit Finder(std::vector<Rule> rules) : rules_(std::move(rules)), all_(joined(rules_), RE2::Latin1) {}

  void find(std::string_view text, std::vector<ChangingPart>& parts) const {
    std::vector<re2::StringPiece> groups(rules_.size() + 1);
    for (size_t at = 0; all_.Match({text.data(), text.size()}, at, text.size(), RE2::UNANCHORED,
                                   groups.data(), static_cast<int>(groups.size()));) {
      const auto group =
          std::find_if(groups.begin() + 1, groups.end(), [](auto one) { return !one.empty(); });
      const std::string_view any = rules_[group - groups.begin() - 1].any;
      if (!any.empty()) parts.push_back({{group->data(), group->size()}, any});
      at = group->data() + group->size() - text.data();
    }
  }

 private:
  static std::string joined(const std::vector<Rule>& rules) {
    std::string all;
    for (const Rule& rule : rules) all.append(all.empty() ? "" : "|").append(rule.pattern);
    return all;
  }

  std::vector<Rule> rules_;
  RE2 all_;
};

const Finder& directories() {
  constexpr std::string_view kDirectory = R"(\S*/)";
  // One word before a slash may as well be "print/x" or a division.
  static const Finder finder({
      {R"(((?:<\w+>|\.+|[\w.+-]*/[\w.+@%-]+)(?:/+[\w.+@%-]+)*/)\.?\w)", kDirectory},
      {R"(([\w.+-]+/)[\w+-]+\.[A-Za-z])", kDirectory},
  });
  return finder;
}

const Finder& ids_and_times() {
  constexpr std::string_view kHex = "[0-9a-fA-F]+";
  constexpr std::string_view kNumber = R"(\d+)";
  constexpr std::string_view kNumbers = R"(\d[\d.:-]*)";
  constexpr std::string_view kLetters = R"(\w+)";
  static const Finder finder({
      // Addresses. A short number is one only where the debugger prints one.
      {R"(\b0x([0-9a-fA-F]{6,}))", kHex},
      {R"((?:\bat |@)0x([0-9a-fA-F]+))", kHex},
      {R"(\b0x([0-9a-fA-F]+) (?:<|in ))", kHex},
      {R"(\b(0x[0-9a-fA-F]+|gfx\w+))", ""},
      // Build ids and UUIDs.
      {R"(\b([0-9a-f]{32,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\b)", "[0-9a-f-]+"},
      // Processes, threads and what they hold.
      {R"(\b(?i:process|p?pid|[tp]g?id|lwp|port)[ =:#"]{1,3}(\d+)\b)", kNumber},
      {R"(\b(?i:thread|attach|kill(?: -\w+)?) (\d{3,}(?:\.\d+)?)\b)", kNumbers},
      {R"(\bAMDGPU \w+ (\d+(?::\d+)*))", kNumbers},
      {R"((?:\bcore="|\bexp|/dev/pts/|\b(?:pipe|socket):\[)(\d+)\b)", kNumber},
      {R"(==(\d+)==)", kNumber},
      {R"((?:\blocalhost\d?|\b\d+\.\d+\.\d+\.\d+|::1\]?|\b(?:remote|gdbserver|once|multi) ):(\d+)\b)",
       kNumber},
      // Temporary names: the compilers', mktemp's, and those with a process id.
      {R"(\bcc(\w{6})\.\w)", kLetters},
      {R"(-([0-9a-f]{6})\.[os]\b)", kLetters},
      {R"(\btmp\.([A-Za-z0-9]{6,10})\b)", kLetters},
      {R"(\btmp>?/(?:file|tmp|[\w-]+[-.])(\w{6,8})(?:[^\w./-]|\.?$|\.\s))", kLetters},
      {R"([A-Za-z_-](\d+)\.x\b)", kNumber},
      {R"([A-Za-z_-](\d{3,})\.[A-Za-z])", kNumber},
      {R"([a-z][_.-]?(\d{4,})\b)", kNumber},
      // Dates, times of day and durations.
      {R"(\b((?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) [A-Z][a-z]{2} +\d+ [\d:]{8}(?: [A-Z]{3,4})? \d{4})\b)",
       R"([\w :]+)"},
      {R"(\b(\d{4}-\d\d-\d\d(?:T[\d:.]*\d)?))", R"(\d[\dT.:-]*)"},
      {R"(\b(\d\d?:\d\d:\d\d(?:\.\d+)?)\b)", kNumbers},
      {R"(\b(\d+(?:\.\d+)?)(?: s\b| ?(?:[mun]s|min|(?:milli|micro|[mu])?sec(?:ond)?s?)\b| \((?:cpu|wall)\)))",
       kNumbers},
      {R"(\b(\d+\.\d+)s\b)", kNumbers},
  });
  return finder;
}

}  // namespace

std::vector<ChangingPart> changing_parts(std::string_view text) {
  std::vector<ChangingPart> found;
  directories().find(text, found);
  ids_and_times().find(text, found);
  std::ranges::stable_sort(found, {}, [](const ChangingPart& part) { return part.text.data(); });
  std::vector<ChangingPart> parts;
  for (const ChangingPart& part : found) {
    if (parts.empty() || parts.back().text.data() + parts.back().text.size() <= part.text.data())
      parts.push_back(part);
  }
  return parts;
}

std::string masked(std::string_view text) {
  std::string out;
  size_t at = 0;
  for (const ChangingPart& part : changing_parts(text)) {
    const auto begin = static_cast<size_t>(part.text.data() - text.data());
    out.append(text.substr(at, begin - at)).append(part.is_directory() ? "" : "_");
    at = begin + part.text.size();
  }
  return out.append(text.substr(at));
}

}  // namespace judge
