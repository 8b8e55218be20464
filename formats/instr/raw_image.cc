#include "formats/instr/raw_image.h"

#include <algorithm>

namespace profuse::diag {
constexpr Diagnostic obsolete_raw_version{"obsolete-raw-version",
                                          "the compiler is older than LLVM 3.9; merge the file with the "
                                          "llvm-profdata that came with it, and give profuse the result"};
constexpr Diagnostic unreleased_raw_version{
    "unreleased-raw-version",
    "only development builds of LLVM 13 wrote it; merge the file with the llvm-profdata of that build, and "
    "give profuse the result"};
}  // namespace profuse::diag

namespace profuse::instr {
namespace {

struct Magic {
  std::string_view bytes;
  std::endian order;
  u8 pointer_size;
};

constexpr size_t magic_size = 8;
constexpr std::array<Magic, 4> magics = {{
    {"\x81rforpl\xff", std::endian::little, 8},
    {"\x81Rforpl\xff", std::endian::little, 4},
    {"\xfflprofr\x81", std::endian::big, 8},
    {"\xfflprofR\x81", std::endian::big, 4},
}};

const Magic* find_magic(std::string_view bytes) {
  bytes = bytes.substr(0, magic_size);
  const auto* found =
      std::ranges::find_if(magics, [&](const Magic& m) { return m.bytes.starts_with(bytes); });
  return bytes.empty() || found == magics.end() ? nullptr : found;
}

RecordFields lay_out_record(u32 version, u8 pointer_size) {
  RecordFields fields;
  u8 end = RecordFields::counter_pointer + pointer_size;
  const auto next = [&](unsigned size) { return std::exchange(end, static_cast<u8>(end + size)); };
  if (version >= 11) fields.uniform_pointer = next(pointer_size);
  if (version >= 9) fields.bitmap_pointer = next(pointer_size);
  fields.function_pointer = next(pointer_size);
  fields.values_pointer = next(pointer_size);
  fields.counter_count = next(4);
  fields.site_kinds = version >= 10 ? 3 : 2;
  fields.site_counts = next(version >= 10 ? 8 : 4);  // a fourth u16 is padding, or the GPU's wave size
  if (version >= 9) fields.bitmap_size = next(4);
  fields.size = static_cast<u8>(end + padding_to_8(end));
  return fields;
}

void check_version(u32 version, Place place) {
  constexpr std::string_view known = "profuse reads versions 4, 5 and 7 to 11";
  if (version == 0) throw damaged(place, "the raw profile version is 0, which no compiler writes");
  if (version < 4) {
    throw Error(diag::obsolete_raw_version, place, "raw profile version {} is too old; {}", version, known)
        .about(std::to_string(version));
  }
  if (version == 6 || version > 11) {
    throw Error(version == 6 ? diag::unreleased_raw_version : diag::unknown_version, place,
                "unknown raw profile version {}; {}", version, known)
        .about(std::to_string(version))
        .in_part("raw");
  }
}

RawFormat read_format(Reader& file) {
  const Magic* magic = find_magic(file.rest());
  if (magic == nullptr) {
    throw Error(diag::trailing_bytes, file.place(), "the {} bytes after the last image are not a raw profile",
                file.rest().size());
  }
  file.bytes(magic_size, "the header");
  file.set_order(magic->order);

  const Place place = file.place();
  const u64 word = file.read<u64>("the header");
  const auto version = static_cast<u32>(word);
  const u64 flags = word - version;
  check_version(version, place);
  if ((flags & ~flag::of_raw_files) != 0) {
    throw Error(diag::unknown_flag, place, "unknown flag bits {:#x} in the raw profile's version word",
                flags & ~flag::of_raw_files);
  }
  return {version, flags, magic->order, magic->pointer_size};
}

RawImage read_sections(Reader& file, std::string_view whole_file) {
  RawImage image;
  image.file = whole_file;
  image.header = file.rest().data();
  image.format = read_format(file);
  const RawFormat& format = image.format;

  const auto field = [&](u32 since = 0) {
    return format.version >= since ? file.read<u64>("the header") : 0;
  };
  const Place ids_place = file.place();
  const u64 binary_ids_size = field(7);
  const u64 records = field();
  const u64 padding_after_records = field(5);
  const u64 counters = field();
  const u64 padding_after_counters = field(5);
  const u64 bitmap_size = field(9);
  const u64 padding_after_bitmap = field(9);
  const u64 uniform_counters = field(11);
  const u64 padding_after_uniform_counters = field(11);
  image.uniform_delta = field(11);
  const u64 names_size = field();
  image.counters_delta = field();
  image.bitmap_delta = field(9);
  image.names_address = field();
  const u64 vtables = field(10);
  const u64 vtable_names_size = field(10);
  const Place last_kind_place = file.place();
  if (const u64 last_kind = field(); last_kind >= value_kinds) {
    throw damaged(last_kind_place, "the last value kind is {}, but only 0 to {} exist", last_kind,
                  value_kinds - 1);
  }

  image.binary_ids = file.bytes(binary_ids_size, "the binary ids");
  if (padding_to_8(binary_ids_size) != 0)
    throw damaged(ids_place, "the binary ids take {} bytes, which is no multiple of 8", binary_ids_size);
  image.records = file.array(records, format.fields.size, "the function records");
  file.bytes(padding_after_records, "padding");
  image.counters = file.array(counters, format.counter_size(), "the counters");
  file.bytes(padding_after_counters, "padding");
  image.bitmap = file.bytes(bitmap_size, "the bitmap");
  file.bytes(padding_after_bitmap, "padding");
  image.uniform_counters = file.array(uniform_counters, 8, "the uniform counters");
  file.bytes(padding_after_uniform_counters, "padding");
  image.names = file.padded(names_size, "the names");
  image.vtables = file.array(vtables, format.vtable_record_size(), "the vtable records");
  image.vtable_names = file.padded(vtable_names_size, "the vtable names");
  return image;
}

}  // namespace

RawFormat::RawFormat(u32 raw_version, u64 raw_flags, std::endian byte_order, u8 pointer_bytes)
    : version(raw_version),
      flags(raw_flags),
      order(byte_order),
      pointer_size(pointer_bytes),
      fields(lay_out_record(raw_version, pointer_bytes)) {}

const char* RawImage::uniform_counters_of(size_t index, u64 count) const {
  const char* pointer = record(index) + format.fields.uniform_pointer;
  const i64 offset = format.distance(format.pointer(pointer) - uniform_delta + index * format.fields.size);
  const u64 all = load<u32>(record(index) + format.fields.counter_count, format.order);
  if (offset < 0 || static_cast<u64>(offset) + all * sizeof(u64) > uniform_counters.size()) {
    throw damaged(place_of(pointer), "{} uniform counters at offset {} lie outside their section", all,
                  offset);
  }
  return uniform_counters.data() + offset + (all - count) * sizeof(u64);
}

bool looks_like_raw(std::string_view bytes) { return find_magic(bytes) != nullptr; }

size_t find_raw_magic(std::string_view bytes, size_t from) {
  for (; from + magic_size <= bytes.size(); ++from) {
    const auto is_here = [&](const Magic& magic) {
      return load<u64>(&bytes[from]) == load<u64>(magic.bytes.data());
    };
    if (std::ranges::any_of(magics, is_here)) return from;
  }
  return std::string_view::npos;
}

RawImage read_raw_image(Reader& file, std::string_view whole_file) {
  constexpr size_t usual_header_size = 128;
  const bool is_scrap = file.place().number > 0 && file.rest().size() < usual_header_size;
  try {
    return read_sections(file, whole_file);
  } catch (const Error& error) {
    if (!error.message().part.empty()) throw;
    throw error.in_part(is_scrap ? "next header" : "header");
  }
}

void read_binary_ids(Reader section, std::vector<std::string_view>& ids) {
  while (!section.empty()) {
    const Place place = section.place();
    const u64 size = section.read<u64>("a binary id's length");
    if (size == 0) throw damaged(place, "a binary id has length 0").in_part("empty binary id");
    try {
      ids.push_back(section.padded(size, "a binary id"));
    } catch (const Error& error) {
      throw error.in_part("binary id");
    }
  }
}

}  // namespace profuse::instr
