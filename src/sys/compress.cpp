#include "sys/compress.h"

#include <zstd.h>

#include <memory>

namespace sys {

std::string compress(std::string_view data) {
  std::string frame(ZSTD_compressBound(data.size()), '\0');
  // Setting one up costs more than packing a short list of checks.
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  const size_t size =
      ZSTD_compressCCtx(context.get(), frame.data(), frame.size(), data.data(), data.size(), 3);
  if (ZSTD_isError(size) != 0) fail("cannot compress: {}", ZSTD_getErrorName(size));
  frame.resize(size);
  return frame;
}

std::string decompress(std::string_view frame, size_t limit) {
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size == ZSTD_CONTENTSIZE_ERROR || size == ZSTD_CONTENTSIZE_UNKNOWN) {
    fail("the data is not a zstd frame that states its size");
  }
  if (size > limit) fail("the data unpacks to more than the limit of {} MB", limit / kMegabyte);
  std::string data(size, '\0');
  const size_t result = ZSTD_decompress(data.data(), data.size(), frame.data(), frame.size());
  if (ZSTD_isError(result) != 0) fail("the compressed data is damaged: {}", ZSTD_getErrorName(result));
  return data;
}

}  // namespace sys
