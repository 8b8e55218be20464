#include "formats/memprof/raw.h"

#include <span>

#include <absl/container/flat_hash_map.h>

#include "formats/common/reader.h"

namespace profuse::diag {
constexpr Diagnostic obsolete_heap_dump{"obsolete-heap-dump", "profile with clang 17 or later"};
}  // namespace profuse::diag

namespace profuse::memprof {
namespace {

constexpr std::string_view magic = "\x81rforpm\xff";
constexpr u64 header_size = 48;
constexpr u64 longest_build_id = 32;
constexpr u64 histogram_size_offset = 132;  // also the size of a block without histogram fields

using Stacks = absl::flat_hash_map<u64, std::string_view>;

u64 read_version(Reader& file) {
  if (const Place place = file.place(); !magic.starts_with(file.rest().substr(0, magic.size()))) {
    throw damaged(place, "the {} bytes after the last dump do not start with MemProf's magic",
                  file.rest().size());
  }
  file.bytes(magic.size(), "a dump's header");
  const Place place = file.place();
  const u64 version = file.read<u64>("a dump's header");
  if (version == 1 || version == 2) {
    throw Error(diag::obsolete_heap_dump, place,
                "MemProf raw version {} carries no build id, so its binary cannot be identified", version);
  }
  if (version < 3 || version > 5) {
    throw Error(diag::unknown_version, place,
                "unknown MemProf raw version {}; profuse reads versions 3, 4 and 5", version);
  }
  return version;
}

std::vector<Segment> read_segments(Reader in) {
  const u64 count = in.read<u64>("the number of segments");
  in.require(count, 4 * sizeof(u64) + longest_build_id, "the segments");
  std::vector<Segment> segments(count);
  for (Segment& segment : segments) {
    for (u64* field : {&segment.start, &segment.end, &segment.bias}) *field = in.read<u64>("a segment");
    const Place place = in.place();
    const u64 size = in.read<u64>("a segment");
    if (size > longest_build_id) throw damaged(place, "a build id has {} bytes, in a field of 32", size);
    segment.build_id = in.bytes(longest_build_id, "a build id").substr(0, size);
  }
  return segments;
}

Stacks read_stacks(Reader in) {
  u64 count = in.read<u64>("the number of stacks");
  in.require(count, 2 * sizeof(u64), "the stacks");
  Stacks stacks;
  for (stacks.reserve(count); count > 0; --count) {
    const Place place = in.place();
    const u64 id = in.read<u64>("a stack's id");
    const std::string_view addresses = in.array(in.read<u64>("a stack's depth"), sizeof(u64), "a stack");
    if (const auto [known, is_new] = stacks.try_emplace(id, addresses);
        !is_new && known->second != addresses) {
      throw damaged(place, "two different stacks have the id {}", id);
    }
  }
  return stacks;
}

std::vector<RawContext> read_blocks(Reader in, u64 version, const Stacks& stacks) {
  const u64 block_size = histogram_size_offset + (version >= 4 ? 12 : 0);
  const u64 count = in.read<u64>("the number of blocks");
  in.require(count, sizeof(u64) + block_size, "the blocks");
  std::vector<RawContext> contexts(count);
  for (RawContext& context : contexts) {
    const Place place = in.place();
    const u64 id = in.read<u64>("a block's stack id");
    const auto stack = stacks.find(id);
    if (stack == stacks.end()) throw damaged(place, "a block has the stack id {}, but no stack has", id);
    context.addresses = stack->second;
    context.block = in.bytes(block_size, "a block").data();
    if (version < 4) continue;
    context.histogram =
        in.array(load<u32>(context.block + histogram_size_offset), version == 4 ? 8 : 2, "a histogram");
  }
  return contexts;
}

Dump read_dump(Reader& file) {
  Reader header = file;
  Dump dump;
  dump.version = read_version(header);
  const Place size_place = header.place();
  const u64 size = header.read<u64>("a dump's header");
  if (size < header_size) throw damaged(size_place, "a dump's total size is {}, less than its header", size);
  const std::string_view bytes = file.bytes(size, "a dump");

  std::array<u64, 4> offsets = {0, 0, 0, size};
  for (u64 least = header_size; u64& offset : std::span(offsets).first(3)) {
    const Place place = header.place();
    offset = header.read<u64>("a dump's header");
    if (offset < least || offset > size) {
      throw damaged(place, "the offset {:#x} is out of order, or outside the dump's {} bytes", offset, size);
    }
    least = offset;
  }
  const auto part = [&](size_t i, const char* name) {
    return file.within(bytes.substr(offsets.at(i), offsets.at(i + 1) - offsets.at(i)), name);
  };
  dump.segments = read_segments(part(0, "the dump's segments"));
  dump.contexts =
      read_blocks(part(1, "the dump's blocks"), dump.version, read_stacks(part(2, "the dump's stacks")));
  return dump;
}

}  // namespace

Block Dump::block_of(const RawContext& context) const {
  Block block;
  const char* next = context.block;
#pragma GCC unroll 27
  for (size_t i = 0; i < fields.size(); ++i) {
    if (i < field::histogram_size || version >= 4) next = block.read(i, next);
  }
  return block;
}

std::vector<u64> Dump::histogram_of(const RawContext& context) const {
  std::vector<u64> buckets;
  for (Reader in(context.histogram); !in.empty();) {
    const u64 stored = version == 4 ? in.read<u64>("a bucket") : in.read<u16>("a bucket");
    buckets.push_back(version == 4 ? stored : (stored & 0xfffU) << (stored >> 12U));
  }
  return buckets;
}

// Seven bytes are needed, because the first six are also those of a raw instrumentation profile's magic.
bool looks_like_raw(std::string_view bytes) {
  return bytes.size() >= 7 && magic.starts_with(bytes.substr(0, magic.size()));
}

std::vector<Dump> read_raw(std::string_view bytes) {
  std::vector<Dump> dumps;
  for (Reader file(bytes); !file.empty();) dumps.push_back(read_dump(file));
  return dumps;
}

}  // namespace profuse::memprof
