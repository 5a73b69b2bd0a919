#include <fmt/format.h>

#include "flags/outline.h"

namespace flags {
namespace {

// It needs only bash, and not the package bash-completion.
constexpr std::string_view kScript =
    R"bash(# Bash completion for @PROGRAM@, made by `@PROGRAM@ --generate bash`.
# shellcheck shell=bash disable=SC2054

_@ID@_tests() {
  local program=$1 current=$2
  shift 2
  "${program/#\~/$HOME}" list 'gdb.*' --toolchain gcc --format text "$@" 2>/dev/null |
    if [[ $current == */* ]]; then cut -d ' ' -f 1; else cut -d / -f 1; fi
}

_@ID@() {
  # "COMMAND FLAG" gives the name of the flag's value, and "COMMAND" that of its own argument.
  local -A commands=(@COMMANDS@
  ) flags=(@FLAGS@
  ) values=(@VALUES@
  )
  local command=@PROGRAM@ current=$2 flag='' word index places=()
  COMPREPLY=()
  for ((index = 1; index < COMP_CWORD; index++)); do
    word=${COMP_WORDS[index]}
    # Bash makes a word of each = and each colon.
    if [[ $word == [=:] ]]; then
      flag=${flag:-joined}
    elif [[ -n $flag ]]; then
      [[ $flag != --testsuite && $flag != --rocm ]] || places+=("$flag" "${word/#\~/$HOME}")
      flag=''
    elif [[ $word == -- ]]; then
      return
    elif [[ $word == -* && -n ${values["$command $word"]-}${values["@PROGRAM@ $word"]-} ]]; then
      flag=$word
    elif [[ " ${commands[$command]} " == *" $word "* ]]; then
      command+=" $word"
    fi
  done

  local value=${values[$command]-} words=''
  [[ -z $flag ]] || value=${values["$command $flag"]-${values["@PROGRAM@ $flag"]-}}
  if [[ -z $flag && ($current == -* || -z $value${commands[$command]}) ]]; then
    words=${flags[$command]}
  elif [[ -z $flag && -n ${commands[$command]} ]]; then
    words=${commands[$command]}
  else
    case $value in
      *'|'*) words=${value//|/ } ;;
      DIR*) compopt -o dirnames 2>/dev/null ;;
      TEST*) [[ $command == *' '* ]] && words=$(_@ID@_tests "$1" "$current" "${places[@]}") ;;
      RUN | A)
        words=$(command ls .dejaroc/runs 2>/dev/null)
        compopt -o default 2>/dev/null
        ;;
      N | S | ID* | KEY=* | NAME* | URL | TEXT | REGEX | RANGE | YYYY*) ;;
      *) compopt -o default 2>/dev/null ;;
    esac
  fi
  # What stands in a file's name must be expanded neither now, as compgen -W would, nor on the command line.
  local -a candidates
  read -r -d '' -a candidates <<<"$words"
  for word in "${candidates[@]}"; do
    printf -v word %q "$word"
    [[ $word == "$current"* && $word != "${COMPREPLY[*]: -1}" ]] && COMPREPLY+=("$word")
  done
  return 0
}

complete -F _@ID@ @PROGRAM@
)bash";

std::string row(const std::string& key, const std::string& value) {
  return fmt::format("\n    [{}]={}", sys::shell_quote(key), sys::shell_quote(value));
}

}  // namespace

std::string bash_completion(const Outline& outline) {
  std::string commands;
  std::string flags;
  std::string values;
  for (const auto& command : outline) {
    sys::Strings long_names = {"--help"};
    for (const auto& flag : command.flags) {
      for (const auto& name : flag.names) {
        if (name.starts_with("--") && !sys::has(long_names, name)) long_names.push_back(name);
        if (!flag.word.empty()) values += row(command.path + " " + name, flag.word);
      }
    }
    if (!command.arguments.empty()) values += row(command.path, command.arguments.front().word);
    commands += row(command.path, sys::join(command.subcommands, " "));
    flags += row(command.path, sys::join(long_names, " "));
  }
  const std::string& program = outline.front().path;
  std::string script = sys::replace_all(std::string(kScript), "@PROGRAM@", program);
  script = sys::replace_all(script, "@ID@", sys::replace_all(program, "-", "_"));
  script = sys::replace_all(script, "@COMMANDS@", commands);
  script = sys::replace_all(script, "@FLAGS@", flags);
  return sys::replace_all(script, "@VALUES@", values);
}

}  // namespace flags
