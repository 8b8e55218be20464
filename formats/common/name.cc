#include "formats/common/name.h"

#include <array>

#include <md5.h>

namespace profuse {

u64 md5_hash(std::string_view text) {
  MD5_CTX context;
  MD5Init(&context);
  MD5Update(&context, reinterpret_cast<const u8*>(text.data()), text.size());
  std::array<u8, MD5_DIGEST_LENGTH> digest{};
  MD5Final(digest.data(), &context);
  return load<u64>(reinterpret_cast<const char*>(digest.data()));
}

}  // namespace profuse
