#pragma once

#include <functional>
#include <memory>

#include "flags/outline.h"
#include "model/enum_names.h"
#include "sys/error.h"

namespace CLI {
class App;
}

namespace flags {

enum ExitCode { kPass = 0, kFail = 1, kSetUpError = 2, kIncomplete = 3 };

// Declares the flags of one command. It is a thin face over CLI11, which is slow to compile.
// A name is "--long", "-s,--long", or "WORD" for a positional argument.
class Flags {
 public:
  using Action = std::function<int()>;

  // What the command keeps until it runs. The flags write into it.
  template <typename Options>
  Options& keep() {
    auto options = std::make_shared<Options>();
    kept_.push_back(options);
    return *options;
  }

  void flag(const std::string& name, bool& value, const std::string& help);
  void option(const std::string& name, const std::string& word, std::string& value, const std::string& help);
  void option(const std::string& name, const std::string& word, fs::path& value, const std::string& help);
  void option(const std::string& name, const std::string& word, int& value, int least,
              const std::string& help);
  void option(const std::string& name, const std::string& word, double& value, const std::string& help);
  // The value may be left out, and is then `usual`.
  void option_or(const std::string& name, const std::string& word, std::string& value,
                 const std::string& usual, const std::string& help);
  // May be repeated, with one value each time; `commas` also splits that value.
  enum class Many { repeated, commas, following };
  void options(const std::string& name, const std::string& word, sys::Strings& values, Many many,
               const std::string& help);
  void choice(const std::string& name, const sys::Strings& choices,
              const std::function<void(const std::string&)>& take, const std::string& help);
  template <model::NamedEnum Enum>
  void choice(const std::string& name, Enum& value, const std::string& help) {
    choice(
        name, model::all_names<Enum>(),
        [&value](const std::string& word) { value = *model::from_name<Enum>(word); }, help);
  }
  // Takes what follows "--".
  void passthrough(sys::Strings& words) { passthrough_ = &words; }

  // Later flags stand under this heading in --help.
  void group(const std::string& heading) { group_ = heading; }
  // Later flags cannot be set by a DEJAROC_* variable or the config file.
  void command_line_only() { settable_ = false; }
  void require(const std::string& name);
  // An empty value is most often an unset variable, so it is an error for every other flag.
  void may_be_empty(const std::string& name) { may_be_empty_.push_back(name); }
  // If nothing else sets the flag, it takes the value that the config file has in the table [run].
  void borrow_from_run(const std::string& name) { borrowing_.push_back(name); }
  Flags& subcommand(const std::string& name, const std::string& description);
  void action(Action action) { action_ = std::move(action); }

  // Whether the flag was set in any way, and which flags stood on the command line itself.
  bool given(const std::string& name) const;
  bool borrowed(const std::string& name) const { return sys::has(borrowed_, name); }
  const sys::Strings& typed() const { return typed_; }

 protected:
  explicit Flags(CLI::App* app) : app_(app) {}

 private:
  friend class Program;
  template <typename Option>
  Option* declared(Option* option, const std::string& word);
  // `source` names where the values came from.
  void refuse_empty(const std::string& name, const sys::Strings& values, const std::string& source) const;
  void refuse_empty_arguments() const;

  CLI::App* app_;
  std::string group_ = "Options";
  bool settable_ = true;
  sys::Strings settable_names_;
  sys::Strings may_be_empty_;
  sys::Strings typed_;
  sys::Strings borrowing_;
  sys::Strings borrowed_;
  sys::Strings* passthrough_ = nullptr;
  Action action_;
  std::vector<std::shared_ptr<void>> kept_;
  std::vector<std::unique_ptr<Flags>> subcommands_;
};

// A whole command line. A flag that is not on it comes from DEJAROC_FLAG_NAME, else from the config file.
class Program : public Flags {
 public:
  enum class ConfigFile { read, ignored };

  Program(const std::string& name, const std::string& description, ConfigFile config);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  // Runs the action of the chosen command. Throws sys::UsageError for flags that make no sense.
  int run(sys::Strings arguments);
  Outline outline() const;

 private:
  void fill_unset(Flags& command, const sys::Strings& path);
  bool any_command_has(const Flags& flags, const std::string& name) const;

  std::unique_ptr<CLI::App> owned_;
  ConfigFile config_;
  fs::path config_path_;
};

}  // namespace flags
