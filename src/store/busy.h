#pragma once

#include "sys/error.h"

namespace store {

// Database::for_reading has given up waiting for a writer.
struct Busy : sys::Error {
  using sys::Error::Error;
};

}  // namespace store
