#include "repro/inert.h"

#include <re2/re2.h>

#include "sys/error.h"
#include "sys/text.h"

namespace repro {
namespace {

// The values that a variable may have; null if none is inert.
const RE2* inert_values(const std::string& name) {
  static const RE2 switches(
      "HSA_(XNACK|ENABLE_(SDMA|DEBUG|INTERRUPT)|NO_SCRATCH_RECLAIM)|HIP_(LAUNCH_BLOCKING|ENABLE_DEFERRED_"
      "LOADING)|"
      "AMD_(LOG_(LEVEL|MASK)|SERIALIZE_(KERNEL|COPY))|GPU_MAX_HW_QUEUES");
  static const RE2 sanitizers("(A|T|UB|M|L|HWA)SAN_OPTIONS");
  static const RE2 number(R"(\d{1,10}|0x[0-9a-fA-F]{1,8})");
  static const RE2 locale(R"([A-Za-z_]{1,16}(\.[\w-]{1,16})?(@\w{1,16})?)");
  static const RE2 zone(R"([A-Za-z][\w+-]{0,31}(/[\w+-]{1,32}){0,2})");
  static const RE2 options(R"(((detect_(leaks|odr_violation|stack_use_after_return)|(halt|abort)_on_error|)"
                           R"(print_stacktrace|allocator_may_return_null)=\d([:,]|$))+)");
  if (name == "LANG" || name == "LC_ALL") return &locale;
  if (name == "TZ") return &zone;
  if (RE2::FullMatch(name, switches)) return &number;
  return RE2::FullMatch(name, sanitizers) ? &options : nullptr;
}

bool are_inert_flags(std::string_view flags, char separator) {
  const auto words = sys::split(flags, separator);
  return std::ranges::all_of(words, [](auto word) { return is_inert_compiler_flag(std::string(word)); });
}

}  // namespace

bool is_inert_compiler_flag(const std::string& flag) {
  static const RE2 inert(
      "-O([0-3sgz]|fast)?|-g([0-3]|gdb[0-3]?|dwarf(-[2-5]|32|64)?|z(=(none|zlib|zstd))?)?|"
      "-g(no-)?(split-dwarf|strict-dwarf|pubnames|gnu-pubnames|column-info)|"
      "-m(32|64|x32|(no-)?wavefrontsize64|(arch|tune|cpu)=[a-z0-9][a-z0-9+-]*)|-std=(c|gnu)(\\+\\+)?[0-9a-z]{"
      "2}|"
      "-f(no-)?(lto|pic|PIC|pie|PIE|omit-frame-pointer|inline|exceptions|debug-types-section|debug-macro|"
      "standalone-debug|function-sections|data-sections|(asynchronous-)?unwind-tables|var-tracking|gpu-rdc|"
      "stack-protector(-all|-strong)?)|-flto=(thin|full|auto)|-fsanitize=[a-z,-]+|-fuse-ld=(bfd|gold|lld|"
      "mold)|"
      "--offload-arch=gfx[0-9a-f]+(:(xnack|sramecc)[+-])*|-(no-)?pie|-static|-pthread|-w|-W(all|extra|no-[a-"
      "z-]+)");
  return RE2::FullMatch(flag, inert);
}

bool is_inert_runtest_argument(const std::string& argument) {
  for (const std::string_view setting : {"CFLAGS_FOR_TARGET=", "CXXFLAGS_FOR_TARGET="}) {
    if (argument.starts_with(setting))
      return are_inert_flags(std::string_view(argument).substr(setting.size()), ' ');
  }
  return argument == "-v" || argument == "--verbose" || argument == "-a" || argument == "--all";
}

bool can_be_inert(const std::string& name) { return inert_values(name) != nullptr; }

bool is_inert_variable(const std::string& name, const std::string& value) {
  const RE2* values = inert_values(name);
  return values != nullptr && RE2::FullMatch(value, *values);
}

bool is_inert_board(const std::string& board) {
  static const RE2 name(R"(\w[\w-]*)");
  const size_t slash = board.find('/');
  return RE2::FullMatch(board.substr(0, slash), name) &&
         (slash == std::string::npos || are_inert_flags(std::string_view(board).substr(slash + 1), '/'));
}

bool is_inert_test_file(const std::string& file) {
  static const RE2 path(R"((\w[\w.+-]*/)+\w[\w.+,@-]*\.exp)");
  return RE2::FullMatch(file, path);
}

void require_inert_test_file(const std::string& file) {
  if (!is_inert_test_file(file))
    sys::fail("\"{}\" is not the name of a test file in a suite", sys::printable(file));
}

}  // namespace repro
