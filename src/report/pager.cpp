#include "report/pager.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "report/output.h"
#include "report/style.h"
#include "sys/environment.h"
#include "sys/files.h"

namespace report {

void page(std::string_view text, int line) {
  const auto named = sys::variable("PAGER");
  if (!Style::of(stdout).terminal || (!named && !sys::find_program("less", sys::own_variables())))
    return print(stdout, text);
  const sys::Fd file(memfd_create("log", MFD_CLOEXEC));
  if (!file) sys::fail_errno("start", "the pager");
  sys::write_all(file, text, "the pager's input");
  // Unlike an argument, this does no harm to another pager. The line stands third, with line numbers shown.
  const std::string options = fmt::format("{} -N -j3 +{}g", sys::variable("LESS").value_or(""), line);
  if (lseek(file.get(), 0, SEEK_SET) == 0 && dup2(file.get(), STDIN_FILENO) >= 0 &&
      setenv("LESS", options.c_str(), 1) == 0) {
    // A parent would die of a Ctrl-C that is meant for the pager.
    execl("/bin/sh", "sh", "-c", named.value_or("exec less").c_str(), nullptr);
  }
  sys::fail_errno("start", "the pager");
}

}  // namespace report
