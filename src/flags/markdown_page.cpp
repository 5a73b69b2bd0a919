#include <fmt/format.h>

#include "flags/outline.h"

namespace flags {
namespace {

// One line of text, in which nothing outside `code` is markup, and no bar ends a table's cell.
std::string markdown(std::string_view text) {
  constexpr std::string_view kMarkup = "\\*<[";
  std::string line;
  bool in_code = false;
  for (const char letter : text) {
    if (letter == '`') in_code = !in_code;
    if (letter == '|' || (!in_code && kMarkup.find(letter) != std::string_view::npos)) line += '\\';
    line += letter == '\n' ? ' ' : letter;
  }
  return line;
}

std::string usage(const FlagOutline& flag) {
  std::string names = sys::join(flag.names, ", ");
  if (flag.word.empty()) return names;
  return fmt::format("{}{}{}{}", names, names.empty() ? "" : " ", flag.word, flag.many ? "..." : "");
}

std::string synopsis(const CommandOutline& command) {
  std::string text = command.path;
  if (!command.flags.empty()) text += " [OPTIONS]";
  for (const auto& flag : command.flags) {
    if (flag.required) text += " " + usage(flag);
  }
  for (const auto& argument : command.arguments) {
    text += argument.required ? " " + usage(argument) : " [" + usage(argument) + "]";
  }
  return command.subcommands.empty() ? text : text + " COMMAND";
}

std::string table(std::string_view heading, const std::vector<FlagOutline>& flags) {
  if (flags.empty()) return "";
  std::string text = fmt::format("\n| {} | Meaning |\n|---|---|\n", markdown(heading));
  for (const auto& flag : flags) {
    text += fmt::format("| {} | {} |\n", markdown("`" + usage(flag) + "`"), markdown(flag.help));
  }
  return text;
}

// A table of the arguments, and one for each group of flags.
std::string tables(const CommandOutline& command) {
  std::string text = table("Arguments", command.arguments);
  sys::Strings groups;
  for (const auto& first : command.flags) {
    if (sys::has(groups, first.group)) continue;
    groups.push_back(first.group);
    std::vector<FlagOutline> members;
    for (const auto& flag : command.flags) {
      if (flag.group == first.group) members.push_back(flag);
    }
    text += table(first.group, members);
  }
  return text;
}

}  // namespace

std::string markdown_page(const Outline& outline) {
  std::string page;
  for (const auto& command : outline) {
    page += fmt::format("{} {}\n\n{}{}\n\n```\n{}\n```\n{}", page.empty() ? "##" : "\n###", command.path,
                        markdown(command.description), command.description.ends_with('.') ? "" : ".",
                        synopsis(command), tables(command));
  }
  return page;
}

}  // namespace flags
