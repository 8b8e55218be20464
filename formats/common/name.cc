#include "formats/common/name.h"

#include <array>

#include <md5.h>

namespace profuse {

u128 md5_digest(std::string_view text) {
  MD5_CTX context;
  MD5Init(&context);
  MD5Update(&context, reinterpret_cast<const u8*>(text.data()), text.size());
  std::array<u8, MD5_DIGEST_LENGTH> digest{};
  MD5Final(digest.data(), &context);
  const auto* bytes = reinterpret_cast<const char*>(digest.data());
  return u128{load<u64>(bytes, std::endian::big)} << 64U | load<u64>(bytes + 8, std::endian::big);
}

u64 md5_hash(std::string_view text) { return __builtin_bswap64(static_cast<u64>(md5_digest(text) >> 64U)); }

}  // namespace profuse
