#pragma once

#include "model/settings.h"
#include "sys/process.h"

// Which of this process's variables a run's tests and tools get. Whatever they get may end up in a log or a
// core, and CI publishes those.
namespace host {

struct InheritanceRule {
  sys::Strings globs;
  bool passes = false;
};

// The first rule that matches a name decides, and a name that matches none is withheld. Throws if --pass-env
// holds anything but names and globs.
std::vector<InheritanceRule> inheritance_rules(const model::Settings& settings);

struct Inheritance {
  sys::Variables passed;
  sys::Variables withheld;
};

// What the settings unset is in neither part, and nor is the server's token.
Inheritance divide_own_variables(const model::Settings& settings);

// Globs for the variables that describe the user's terminal.
const sys::Strings& terminal_settings();

// The withheld names that are worth telling: not dejaroc's flags, nor what attempts get a value of ours for.
sys::Strings withheld_names(const model::Settings& settings);
// A line that counts them, or nothing.
std::string withheld_notice(const model::Settings& settings);

// Puts the settings' launcher, if any, before the command. The launcher gets the withheld variables too, as
// it may need them to log in. What it starts loses them again by name, and so keeps those that the launcher
// adds.
sys::Command behind_launcher(const model::Settings& settings, sys::Command command);

}  // namespace host
