#pragma once

#include "sys/text.h"

// The declared flags as plain values, and the documents that are made from them.
namespace flags {

struct FlagOutline {
  // "-j" and "--jobs"; none for a positional argument.
  sys::Strings names;
  // What the value is called, or its choices as "a|b"; empty if it takes none.
  std::string word;
  std::string group;
  std::string help;
  bool required = false;
  // Takes all the words that follow it.
  bool many = false;
};

struct CommandOutline {
  // As it is typed: "dejaroc xfail add".
  std::string path;
  std::string description;
  std::vector<FlagOutline> arguments;
  std::vector<FlagOutline> flags;
  sys::Strings subcommands;
};

// The program itself comes first, and each command before its subcommands.
using Outline = std::vector<CommandOutline>;

std::string man_page(const Outline& outline);
// A section with a heading of the second level, for the manual's page of commands.
std::string markdown_page(const Outline& outline);
std::string bash_completion(const Outline& outline);

}  // namespace flags
