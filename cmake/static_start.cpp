// Linked into the tarball's program only.

#include <nss.h>

#include <initializer_list>

// A static glibc has these two ways to look up names built in. For any other way that the host's
// nsswitch.conf names, it would load the host's module, and with that a second, different glibc.
[[gnu::constructor]] static void use_built_in_name_services() {
  __nss_configure_lookup("hosts", "files dns");
  for (const char* database : {"passwd", "group", "services"}) __nss_configure_lookup(database, "files");
}
