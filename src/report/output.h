#pragma once

#include <cstdio>
#include <string>
#include <string_view>

// All that the program prints goes through here.
namespace report {

// A descriptor of 0 to 2 that the caller closed would go to the next file that we open, with all that we
// print.
void hold_standard_streams();

// Writes at once. Under GitHub Actions, text that the runner could take for a command is fenced. A failure is
// kept for require_output_written, so that it ends no run.
void print(std::FILE* stream, std::string_view text);
// For the workflow commands that we mean.
void print_unfenced(std::FILE* stream, std::string_view text);

// Throws if standard output lost anything. A pipe whose reader has had enough is no error.
void require_output_written();

bool is_under_github_actions();

// While it lives, GitHub's runner obeys no workflow command in the stream. Does nothing outside GitHub
// Actions, or inside another fence.
class CommandFence {
 public:
  explicit CommandFence(std::FILE* stream);
  CommandFence(const CommandFence&) = delete;
  CommandFence& operator=(const CommandFence&) = delete;
  ~CommandFence();

 private:
  std::FILE* stream_;
  std::string token_;
};

// For XML and HTML, which a fence would spoil: the same text, with a character reference in each command.
std::string without_commands(std::string_view markup);

}  // namespace report
