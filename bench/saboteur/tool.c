// Stands in for the tool whose name it is called by, and then becomes that tool.
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>

#include "fault.h"

static const char* victim_called(const char* name) {
  if (strcmp(name, "rocgdb") == 0) return "debugger";
  if (strcmp(name, "rocgdbserver") == 0) return "gdbserver";
  if (strcmp(name, "expect") == 0) return "expect";
  return strncmp(name, "ld", 2) == 0 ? "linker" : "compiler";
}

int main(int count, char** arguments) {
  const char* name = basename(arguments[0]);
  const char* victim = victim_called(name);
  char link[PATH_MAX], real[PATH_MAX] = "";
  snprintf(link, sizeof link, "%s/real/%s", RIG, name);
  if (readlink(link, real, sizeof real - 1) < 0) {
    perror(link);
    return 127;
  }
  saboteur_meet("disk");
  saboteur_meet(victim);

  char** command = calloc(count + 3, sizeof *command);
  char** next = command;
  *next++ = real;
  // Clang does not look for its linker on PATH.
  if (strcmp(victim, "compiler") == 0 && strcmp(name, "flang") != 0) *next++ = "-B" RIG "/linker/";
  // Only a program of the native word size can take the inferior's part.
  int may_add = strcmp(victim, "linker") == 0, is_program = 0;
  for (int i = 1; i < count; ++i) {
    if (strcmp(arguments[i], "elf_i386") == 0 || strcmp(arguments[i], "elf32_x86_64") == 0) may_add = 0;
    if (strstr(arguments[i], "crt1.o")) is_program = 1;
    if (may_add && is_program && strcmp(arguments[i], "-lc") == 0) {
      *next++ = RIG "/inferior.o";
      may_add = 0;
    }
    *next++ = arguments[i];
  }
  execv(real, command);
  perror(real);
  return 127;
}
