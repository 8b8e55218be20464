#include "formats/instr/value_block.h"

#include <algorithm>

#include "formats/common/grouping.h"

namespace profuse::instr {

std::string_view take_value_block(Reader& in) {
  const u32 size = Reader(in).read<u32>("value profile data");
  if (size < 8 || size % 8 != 0) {
    throw damaged(in.place(), "invalid total size for value profile data: {} is not a positive multiple of 8",
                  size);
  }
  if (size > in.rest().size()) {
    throw Error(
        diag::truncated_file, in.place(),
        "truncated file, or invalid total size for value profile data: {} bytes are needed, but only {} "
        "remain",
        size, in.rest().size());
  }
  return in.bytes(size, "value profile data");
}

void write_value_block(Writer& out, const SiteCounts& sites, std::span<const SiteValue> values) {
  const size_t start = out.size();
  out.write<u32>(0);
  out.write<u32>(static_cast<u32>(std::ranges::count_if(sites, [](u16 count) { return count > 0; })));
  for (u32 kind = 0; kind < value_kinds; ++kind) {
    if (sites[kind] == 0) continue;
    out.write<u32>(kind);
    out.write<u32>(sites[kind]);
    const size_t values_at = out.size();
    out.zeros(sites[kind] + padding_to_8(sites[kind]));
    for_each_run(
        values, [](const SiteValue& a, const SiteValue& b) { return a.site == b.site; },
        [&](std::span<const SiteValue> at_site) {
          const Site site = at_site.front().site;
          if (site.kind != kind) return;
          out.patch<u8>(values_at + site.index, static_cast<u8>(at_site.size()));
          for (const SiteValue& value : at_site) {
            out.write<u64>(value.value);
            out.write<u64>(value.count);
          }
        });
  }
  out.patch<u32>(start, static_cast<u32>(out.size() - start));
}

}  // namespace profuse::instr
