// Counts the calls of a victim, and strikes where the rig's plan says so. RIG, its directory, is compiled in,
// since a runner need not pass on its environment.
#pragma once

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define STATE RIG "/state/"

// Adds this process to a list, and gives the list's new length.
static long saboteur_enlist(const char* path) {
  const int file = open(path, O_WRONLY | O_APPEND | O_CREAT, 0644);
  const int self = getpid();
  const long size = write(file, &self, sizeof self) < 0 ? 0 : lseek(file, 0, SEEK_CUR);
  close(file);
  return size / (long)sizeof self;
}

static void saboteur_print_nonsense(void) {
  static const char nonsense[] = "\xff\xfe}{ [lorem \"ipsum $0\n\x01\x1b[7m%s%n 42 dolor\n";
  if (write(STDOUT_FILENO, nonsense, sizeof nonsense - 1) < 0) return;
}

static void saboteur_fill_disk(void) {
  static const char zeros[1 << 12] = {0};
  const int file = open(STATE "filler", O_WRONLY | O_APPEND | O_CREAT, 0644);
  while (write(file, zeros, sizeof zeros) > 0) continue;
  close(file);
}

static void saboteur_meet(const char* victim) {
  char path[sizeof STATE + 32], plan[64] = "", way[32];
  long first, last;
  snprintf(path, sizeof path, "%s%s.calls", STATE, victim);
  const long call = saboteur_enlist(path);
  snprintf(path, sizeof path, "%s%s.plan", STATE, victim);
  const int file = open(path, O_RDONLY);
  if (file < 0) return;
  const long size = read(file, plan, sizeof plan - 1);
  close(file);
  if (size < 0 || sscanf(plan, "%31s %ld %ld", way, &first, &last) != 3 || call < first) return;

  const int fills = strcmp(victim, "disk") == 0;
  if (call > last) {
    if (fills && truncate(STATE "filler", 0) != 0) perror("saboteur");
    return;
  }
  // The benchmark does this killing. After it, later calls die at once, so that a short one cannot escape.
  if (strcmp(way, "killed-partway") == 0 && access(STATE "struck", F_OK) != 0) {
    saboteur_enlist(STATE "doomed");
    return;
  }
  saboteur_enlist(STATE "struck");
  if (fills) saboteur_fill_disk();
  if (strcmp(way, "noise") == 0 || strcmp(way, "nonsense") == 0) saboteur_print_nonsense();
  if (strcmp(way, "exit-0") == 0 || strcmp(way, "nonsense") == 0) _exit(0);
  if (strcmp(way, "exit-1") == 0) _exit(1);
  if (strcmp(way, "killed") == 0 || strcmp(way, "killed-partway") == 0) kill(getpid(), SIGKILL);
  if (strcmp(way, "hangs") == 0) {
    // Longer than any run, but not for ever, in case the benchmark itself is killed.
    for (unsigned left = 3600; left > 0;) left = sleep(left);
    _exit(1);
  }
}
