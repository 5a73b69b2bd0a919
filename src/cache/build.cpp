#include "cache/build.h"

#include <array>

#include "sys/hash.h"

namespace cache {
namespace {

// They differ between equal runs. A compiler that looked at a device would have to open it, which is seen.
constexpr std::array kVariablesOfTheMoment = {
    "SLURM_*", "SLURMD_*", "SSH_AUTH_SOCK",      "KRB5CCNAME",
    "_",       "SHLVL",    "GPU_DEVICE_ORDINAL", "*_VISIBLE_DEVICES"};

constexpr std::array kPlainFlags = {"-c",
                                    "-w",
                                    "-E",
                                    "-g",
                                    "-gdwarf-[2-5]",
                                    "-O",
                                    "-O?",
                                    "-std=*",
                                    "-[DIUl]?*",
                                    "-W[!alp]*",
                                    "-Wall",
                                    "-m32",
                                    "-m64",
                                    "-pie",
                                    "-no-pie",
                                    "-fpi[ce]",
                                    "-fPI[CE]",
                                    "-fno-pi[ce]",
                                    "-fno-PI[CE]",
                                    "-fno-stack-protector",
                                    "-fdiagnostics-color=never"};
constexpr std::array kPlainInputs = {"*.c", "*.cc", "*.cpp", "*.o"};

// The size of argv if there is none.
size_t index_of_product(const Build& build) {
  const auto flag = std::ranges::find(build.argv, "-o");
  return std::min<size_t>(flag - build.argv.begin() + 1, build.argv.size());
}

// A test may build many texts of one generated source, and each must have a key of its own.
std::string listing_of(const Build& build, std::string_view product) {
  const size_t product_at = index_of_product(build);
  std::string listing = fmt::format("{} {}\n", build.directory, build.umask);
  for (size_t i = 0; i < build.argv.size(); ++i) {
    const fs::path file = build.directory / build.argv[i];
    std::error_code absent;
    const bool is_input = i > 0 && i != product_at && fs::is_regular_file(file, absent);
    listing += fmt::format("{}{}{}\n", i == product_at ? product : build.argv[i], '\0',
                           is_input ? sys::hash_file(file) : "");
  }
  for (const auto& [name, value] : build.variables) {
    if (!sys::any_glob_matches(kVariablesOfTheMoment, name))
      listing += fmt::format("{}={}{}", name, value, '\0');
  }
  return listing;
}

}  // namespace

fs::path Build::product() const {
  const size_t at = index_of_product(*this);
  return at < argv.size() ? directory / argv[at] : fs::path();
}

bool Build::is_in_tree(const fs::path& path) const {
  std::error_code absent;
  const std::string parent = fs::canonical(path.parent_path(), absent);
  return (parent + "/").starts_with(tree.native() + "/");
}

std::string exact_key(const Build& build) {
  return sys::hash("exact " + listing_of(build, build.product().native()));
}

bool asks_for_debug_information(const Build& build) {
  return std::ranges::any_of(build.argv, [](const std::string& word) { return word.starts_with("-g"); });
}

std::optional<std::string> general_key(const Build& build) {
  const size_t product_at = index_of_product(build);
  if (product_at == build.argv.size()) return std::nullopt;
  if (build.is_trial)
    return sys::hash("trial " + sys::replace_all(listing_of(build, ""), build.tree.native(), "<tree>"));
  for (size_t i = 1; i < build.argv.size(); ++i) {
    const std::string& word = build.argv[i];
    const bool is_plain = word.starts_with('-') ? sys::any_glob_matches(kPlainFlags, word)
                                                : sys::any_glob_matches(kPlainInputs, word);
    if (!is_plain && i != product_at && i + 1 != product_at) return std::nullopt;
  }
  std::string listing = listing_of(build, "");
  if (!asks_for_debug_information(build)) listing = sys::replace_all(listing, build.tree.native(), "<tree>");
  return sys::hash("general " + listing);
}

}  // namespace cache
