#include "flags/flags.h"

#include <CLI/CLI.hpp>
#include <iostream>
#include <utility>

#include "flags/config_file.h"
#include "sys/environment.h"
#include "sys/version.h"

namespace flags {
namespace {

constexpr const char* kUsualConfig = "dejaroc.toml";
constexpr const char* kNumberCheck = "number";

void assign(CLI::Option& option, const sys::Strings& values, const std::string& source) {
  try {
    option.add_result(values);
    option.run_callback();
  } catch (const CLI::Error& error) {
    sys::fail<sys::UsageError>("{}: {}", source, error.what());
  }
}

bool takes_a_number(CLI::Option& option) {
  try {
    return option.get_validator(kNumberCheck) != nullptr;
  } catch (const CLI::OptionNotFound&) {
    return false;
  }
}

void assign(CLI::Option& option, const ConfigEntry& entry) {
  const std::string source = fmt::format("{}: {}", entry.place, entry.key);
  if (entry.values.size() != 1 && option.get_items_expected_max() <= 1)
    sys::fail<sys::UsageError>("{} takes one value, and not a list", source);
  sys::Strings values = entry.number && takes_a_number(option) ? sys::Strings{*entry.number} : entry.values;
  // An empty list then counts as given.
  if (values.empty()) values.emplace_back();
  assign(option, values, source);
}

CLI::Validator at_least(double least) {
  return {[least](const std::string& text) {
            double number = 0;
            const bool fits = CLI::detail::lexical_cast(text, number) && number >= least && number <= 1e9;
            return fits ? std::string() : fmt::format("\"{}\" is not a number from {} up", text, least);
          },
          "", kNumberCheck};
}

FlagOutline outline_of(const CLI::Option& option) {
  FlagOutline flag{.group = option.get_group(),
                   .help = option.get_description(),
                   .required = option.get_required(),
                   .many = option.get_allow_extra_args()};
  for (const auto& name : option.get_snames()) flag.names.push_back("-" + name);
  for (const auto& name : option.get_lnames()) flag.names.push_back("--" + name);
  if (option.get_items_expected_max() > 0)
    flag.word = option.nonpositional() ? option.get_type_name() : option.get_name();
  return flag;
}

void add_to_outline(const CLI::App& app, const std::string& path, Outline& outline) {
  CommandOutline command{.path = path, .description = app.get_description()};
  for (const CLI::Option* option : app.get_options()) {
    // Every command has --help, so it is told once.
    if (option->get_group().empty() || (option == app.get_help_ptr() && !outline.empty())) continue;
    (option->nonpositional() ? command.flags : command.arguments).push_back(outline_of(*option));
  }
  const auto children =
      app.get_subcommands([](const CLI::App* child) { return !child->get_group().empty(); });
  for (const CLI::App* child : children) command.subcommands.push_back(child->get_name());
  outline.push_back(std::move(command));
  for (const CLI::App* child : children) add_to_outline(*child, path + " " + child->get_name(), outline);
}

[[noreturn]] void generate(const Outline& outline, const std::string& what) {
  const auto document = what == "man" ? man_page : what == "markdown" ? markdown_page : bash_completion;
  std::cout << document(outline);
  throw CLI::Success();
}

}  // namespace

template <typename Option>
Option* Flags::declared(Option* option, const std::string& word) {
  if (option->nonpositional()) {
    option->group(group_);
    if (settable_) settable_names_.push_back(option->get_lnames().at(0));
  }
  if (!word.empty()) option->type_name(option->nonpositional() ? word : "");
  if (option->get_items_expected_max() <= 1) option->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  return option;
}

void Flags::flag(const std::string& name, bool& value, const std::string& help) {
  declared(app_->add_flag(name, value, help), "");
}

void Flags::option(const std::string& name, const std::string& word, std::string& value,
                   const std::string& help) {
  declared(app_->add_option(name, value, help), word);
}

void Flags::option(const std::string& name, const std::string& word, fs::path& value,
                   const std::string& help) {
  declared(app_->add_option_function<std::string>(
               name, [&value](const std::string& text) { value = text; }, help),
           word);
}

void Flags::option(const std::string& name, const std::string& word, int& value, int least,
                   const std::string& help) {
  declared(app_->add_option(name, value, help), word)->check(at_least(least));
}

void Flags::option(const std::string& name, const std::string& word, double& value, const std::string& help) {
  declared(app_->add_option(name, value, help), word)->check(at_least(0));
}

void Flags::option_or(const std::string& name, const std::string& word, std::string& value,
                      const std::string& usual, const std::string& help) {
  const auto take = [&value, usual](const std::string& text) { value = text.empty() ? usual : text; };
  declared(app_->add_option_function<std::string>(name, take, help)->expected(0, 1), word);
  may_be_empty(name);
}

void Flags::options(const std::string& name, const std::string& word, sys::Strings& values, Many many,
                    const std::string& help) {
  const auto take = [&values, many](const sys::Strings& words) {
    values.clear();
    for (const auto& text : words) {
      for (const auto part :
           many == Many::commas ? sys::split(text, ',') : std::vector<std::string_view>{text}) {
        if (!sys::trim(part).empty()) values.emplace_back(many == Many::commas ? sys::trim(part) : part);
      }
    }
  };
  declared(app_->add_option_function<sys::Strings>(name, take, help), word)
      ->allow_extra_args(many == Many::following);
}

void Flags::choice(const std::string& name, const sys::Strings& choices,
                   const std::function<void(const std::string&)>& take, const std::string& help) {
  declared(app_->add_option_function<std::string>(name, take, help), sys::join(choices, "|"))
      ->transform(CLI::IsMember(choices, CLI::ignore_case).description(""));
}

void Flags::require(const std::string& name) { app_->get_option(name)->required(); }

void Flags::refuse_empty(const std::string& name, const sys::Strings& values,
                         const std::string& source) const {
  // "$A,$B" leaves a comma behind.
  const auto is_empty = [](const std::string& value) {
    return value.find_first_not_of(" \t\r\n,") == std::string::npos;
  };
  if (!sys::has(may_be_empty_, name) && std::ranges::any_of(values, is_empty))
    sys::fail<sys::UsageError>("{} is empty; give it a value, or leave it out", source);
}

void Flags::refuse_empty_arguments() const {
  for (const CLI::Option* option : app_->parse_order()) {
    const std::string name = option->get_name();
    refuse_empty(name, option->results(), option->nonpositional() ? name : "an argument for " + name);
  }
  for (const auto& child : subcommands_) child->refuse_empty_arguments();
}

Flags& Flags::subcommand(const std::string& name, const std::string& description) {
  app_->require_subcommand(0, 1);
  subcommands_.emplace_back(new Flags(app_->add_subcommand(name, description)->fallthrough()));
  return *subcommands_.back();
}

bool Flags::given(const std::string& name) const { return app_->count(name) > 0; }

Program::Program(const std::string& name, const std::string& description, ConfigFile config)
    : Flags(new CLI::App(description, name)), owned_(app_), config_(config) {
  app_->set_version_flag("--version", fmt::format("dejaroc {}", sys::version()));
  app_->get_formatter()->column_width(34);
  choice(
      "--generate", {"man", "markdown", "bash"},
      [this](const std::string& what) { generate(outline(), what); },
      "Print the man page, its Markdown form or the bash completion, and exit");
  // No variable or config file may turn a run into this.
  settable_names_.clear();
  if (config == ConfigFile::read) {
    option("--config", "FILE", config_path_,
           fmt::format("Defaults for any flag (default: ./{})", kUsualConfig));
  }
}

Program::~Program() = default;

Outline Program::outline() const {
  Outline outline;
  add_to_outline(*app_, app_->get_name(), outline);
  return outline;
}

int Program::run(sys::Strings arguments) {
  const auto dashes = std::find(arguments.begin(), arguments.end(), "--");
  const sys::Strings passed(dashes == arguments.end() ? dashes : dashes + 1, arguments.end());
  arguments.erase(dashes, arguments.end());
  // CLI11 would take the next argument as the value of "--flag=".
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    if (!word->starts_with("--") || word->find('=') != word->size() - 1) continue;
    word->pop_back();
    word = arguments.insert(word + 1, "");
  }
  std::reverse(arguments.begin(), arguments.end());
  try {
    app_->parse(arguments);
  } catch (const CLI::Success& request) {
    return app_->exit(request);
  } catch (const CLI::ParseError& error) {
    sys::fail<sys::UsageError>("{}; see --help", error.what());
  }
  refuse_empty_arguments();

  Flags* command = this;
  sys::Strings path;
  for (bool descended = true; std::exchange(descended, false);) {
    for (const auto& child : command->subcommands_) {
      if (!child->app_->parsed()) continue;
      command = child.get();
      path.push_back(command->app_->get_name());
      descended = true;
      break;
    }
  }
  if (!command->action_) sys::fail<sys::UsageError>("name a command\n\n{}", command->app_->help());
  for (const auto* option : command->app_->parse_order()) command->typed_.push_back(option->get_name());
  fill_unset(*command, path);
  if (!passed.empty() && command->passthrough_ == nullptr)
    sys::fail<sys::UsageError>("this command takes nothing after --");
  if (!passed.empty())
    command->passthrough_->insert(command->passthrough_->end(), passed.begin(), passed.end());
  return command->action_();
}

void Program::fill_unset(Flags& command, const sys::Strings& path) {
  const sys::Variables variables = sys::own_variables();
  for (const auto& name : command.settable_names_) {
    CLI::Option& option = *command.app_->get_option("--" + name);
    const std::string variable = "DEJAROC_" + sys::upper(sys::replace_all(name, "-", "_"));
    const auto value = variables.find(variable);
    if (value == variables.end() || !option.empty()) continue;
    command.refuse_empty("--" + name, {value->second}, "the variable " + variable);
    if (!value->second.empty()) assign(option, {value->second}, variable);
  }
  if (config_ == ConfigFile::read && config_path_.empty() && variables.contains("DEJAROC_CONFIG"))
    refuse_empty("--config", {variables.at("DEJAROC_CONFIG")}, "the variable DEJAROC_CONFIG");
  if (config_path_.empty())
    config_path_ = sys::variable("DEJAROC_CONFIG").value_or(fs::exists(kUsualConfig) ? kUsualConfig : "");
  if (config_ == ConfigFile::ignored || config_path_.empty()) return;

  auto entries = read_config_file(config_path_);
  // A command's own section wins over the keys at the top.
  std::stable_sort(entries.begin(), entries.end(),
                   [](auto& a, auto& b) { return a.section.size() > b.section.size(); });
  for (const auto& entry : entries) {
    const sys::Strings& section = entry.section;
    const Flags* scope = this;
    for (const auto& name : section) {
      const auto child = std::find_if(scope->subcommands_.begin(), scope->subcommands_.end(),
                                      [&](auto& one) { return one->app_->get_name() == name; });
      if (child == scope->subcommands_.end())
        sys::fail<sys::UsageError>("{}: [{}] is no command", entry.place, sys::join(section, "."));
      scope = child->get();
    }
    if (!any_command_has(*scope, entry.flag))
      sys::fail<sys::UsageError>("{}: unknown key \"{}\"", entry.place, entry.key);
    const bool in_scope =
        section.size() <= path.size() && std::equal(section.begin(), section.end(), path.begin());
    if (!in_scope || !sys::has(command.settable_names_, entry.flag)) continue;
    CLI::Option& option = *command.app_->get_option("--" + entry.flag);
    if (!option.empty()) continue;
    command.refuse_empty("--" + entry.flag, entry.values, fmt::format("{}: {}", entry.place, entry.key));
    assign(option, entry);
  }
  for (const auto& entry : entries) {
    const std::string name = "--" + entry.flag;
    if (entry.section != sys::Strings{"run"} || entry.values.empty() || !sys::has(command.borrowing_, name) ||
        command.given(name))
      continue;
    command.refuse_empty(name, entry.values, fmt::format("{}: {}", entry.place, entry.key));
    assign(*command.app_->get_option(name), entry);
    command.borrowed_.push_back(name);
  }
}

bool Program::any_command_has(const Flags& flags, const std::string& name) const {
  return sys::has(flags.settable_names_, name) ||
         std::any_of(flags.subcommands_.begin(), flags.subcommands_.end(),
                     [&](auto& child) { return any_command_has(*child, name); });
}

}  // namespace flags
