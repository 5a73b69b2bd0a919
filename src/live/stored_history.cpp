#include "live/stored_history.h"

#include "store/busy.h"
#include "store/planning.h"
#include "sys/waiting.h"

namespace live {

model::History stored_history(const fs::path& database) {
  if (!fs::exists(database)) return {};
  const sys::Hurry hurry(2);
  try {
    return store::load_history(store::Database::for_reading(database));
  } catch (const store::Busy&) {
    return {};
  }
}

}  // namespace live
