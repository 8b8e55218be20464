#include "tests/support/raw_builder.h"

#include <algorithm>

#include <fmt/format.h>

#include "formats/common/writer.h"
#include "formats/common/zlib.h"

namespace profuse::testing {
namespace {

struct Offsets {
  u32 bitmap_pointer, function_pointer, counter_count, site_counts, bitmap_size, size;
};

Offsets record_offsets(const ImageSpec& spec) {
  const bool wide = spec.pointer_size == 8;
  if (spec.version <= 8) return wide ? Offsets{0, 24, 40, 44, 0, 48} : Offsets{0, 20, 28, 32, 0, 40};
  if (spec.version == 9) return wide ? Offsets{24, 32, 48, 52, 56, 64} : Offsets{20, 24, 32, 36, 40, 48};
  if (spec.version == 10) return wide ? Offsets{24, 32, 48, 52, 60, 64} : Offsets{20, 24, 32, 36, 44, 48};
  return wide ? Offsets{32, 40, 56, 60, 68, 72} : Offsets{24, 28, 36, 40, 48, 56};
}

template <class Named>
std::string names_section(const std::vector<Named>& things, const ImageSpec& spec) {
  Writer out;
  for (size_t next = 0; next < things.size();) {
    std::string text;
    for (size_t count = 0; count < spec.names_in_a_chunk && next < things.size(); ++count)
      text += (text.empty() ? "" : "\1") + things[next++].name;
    const std::string stream = spec.compress_names ? zlib_deflate(text) : "";
    out.uleb128(text.size());
    out.uleb128(stream.size());
    out.bytes(spec.compress_names ? stream : text);
  }
  return out.take();
}

void patch_pointer(Writer& out, size_t offset, u64 value, const ImageSpec& spec) {
  if (spec.pointer_size == 8) {
    out.patch<u64>(offset, value);
  } else {
    out.patch<u32>(offset, static_cast<u32>(value));
  }
}

void write_values(Writer& out, const FunctionSpec& function) {
  const std::array kinds = {&function.calls, &function.sizes, &function.vtables};
  const auto used = std::ranges::count_if(kinds, [](const Sites* sites) { return !sites->empty(); });
  if (used == 0) return;
  const size_t start = out.size();
  out.write<u32>(0);
  out.write<u32>(static_cast<u32>(used));
  for (u32 kind = 0; kind < kinds.size(); ++kind) {
    const Sites& sites = *kinds.at(kind);
    if (sites.empty()) continue;
    out.write<u32>(kind);
    out.write<u32>(static_cast<u32>(sites.size()));
    for (const Values& site : sites) out.write<u8>(static_cast<u8>(site.size()));
    out.zeros(padding_to_8(sites.size()));
    for (const Values& site : sites) {
      for (const auto& [value, count] : site) {
        out.write<u64>(value);
        out.write<u64>(count);
      }
    }
  }
  out.patch<u32>(start, static_cast<u32>(out.size() - start));
}

// The sections that the records describe, with the addresses that the header gives for them.
struct Sections {
  explicit Sections(const ImageSpec& image)
      : spec(&image), records(image.order), counters(image.order), values(image.order) {
    counters.zeros(image.counters_lead);
    for (const FunctionSpec& function : image.functions) add(function);
    if (counter_size() == 8) counters.zeros(padding_to_8(counters.size()));
  }

  [[nodiscard]] u64 counter_size() const { return (spec->flags & instr::flag::byte_coverage) != 0 ? 1 : 8; }
  [[nodiscard]] u64 counters_address() const { return spec->base; }
  [[nodiscard]] u64 bitmap_address() const { return spec->base + 0x1000000; }
  [[nodiscard]] u64 records_address() const { return spec->base + 0x2000000; }

  void add(const FunctionSpec& function) {
    const Offsets at = record_offsets(*spec);
    const size_t start = records.size();
    const u64 own_address = records_address() + start;
    const u64 counter_address = counters_address() + function.counter_offset.value_or(counters.size());
    records.zeros(at.size);
    records.patch<u64>(start, md5_hash(function.name));
    records.patch<u64>(start + 8, function.hash);
    patch_pointer(records, start + 16, counter_address - (spec->version >= 8 ? own_address : 0), *spec);
    patch_pointer(records, start + at.function_pointer, function.address, *spec);
    patch_pointer(records, start + at.function_pointer + spec->pointer_size, spec->base * 3, *spec);  // heap
    records.patch<u32>(start + at.counter_count, static_cast<u32>(function.counts.size()));
    records.patch<u16>(start + at.site_counts, static_cast<u16>(function.calls.size()));
    records.patch<u16>(start + at.site_counts + 2, static_cast<u16>(function.sizes.size()));
    if (spec->version >= 10)
      records.patch<u16>(start + at.site_counts + 4, static_cast<u16>(function.vtables.size()));
    if (!function.bitmap.empty()) {
      patch_pointer(records, start + at.bitmap_pointer, bitmap_address() + bitmap.size() - own_address,
                    *spec);
      records.patch<u32>(start + at.bitmap_size, static_cast<u32>(function.bitmap.size()));
      bitmap.append(function.bitmap.begin(), function.bitmap.end());
    }
    write_values(values, function);
    if (function.counter_offset) return;
    for (const u64 count : function.counts) {
      if (counter_size() == 8) counters.write<u64>(count);
      if (counter_size() == 1) counters.write<u8>(count != 0 ? 0 : 0xff);
    }
  }

  const ImageSpec* spec;
  Writer records;
  Writer counters;
  Writer values;
  std::string bitmap;
};

}  // namespace

std::string raw_image(const ImageSpec& spec) {
  Sections sections(spec);
  const std::string names = names_section(spec.functions, spec);
  const std::string vtable_names = names_section(spec.vtables, spec);
  Writer ids(spec.order);
  for (const std::string& id : spec.binary_ids) {
    ids.write<u64>(id.size());
    ids.padded(id);
  }
  const u64 counters_padding = spec.section_padding + padding_to_8(sections.counters.size());

  Writer out(spec.order);
  const auto field = [&](u64 value, u32 since = 0) {
    if (spec.version >= since) out.write<u64>(value);
  };
  const auto pointer_field = [&](u64 value, u32 since = 0) {
    field(spec.pointer_size == 8 ? value : static_cast<u32>(value), since);
  };
  field(spec.pointer_size == 8 ? 0xff6c70726f667281 : 0xff6c70726f665281);
  field(spec.flags | spec.version);
  field(ids.size(), 7);
  field(spec.functions.size());
  field(spec.section_padding, 5);
  field(sections.counters.size() / sections.counter_size());
  field(counters_padding, 5);
  field(sections.bitmap.size(), 9);
  field(padding_to_8(sections.bitmap.size()), 9);
  for (int i = 0; i < 3; ++i) field(0, 11);
  field(names.size());
  pointer_field(sections.counters_address() - (spec.version >= 8 ? sections.records_address() : 0));
  pointer_field(sections.bitmap_address() - sections.records_address(), 9);
  field(spec.base + 0x3000000);
  field(spec.vtables.size(), 10);
  field(vtable_names.size(), 10);
  field(spec.version >= 10 ? 2 : 1);

  if (spec.version >= 7) out.bytes(ids.take());
  out.bytes(sections.records.take());
  out.zeros(spec.section_padding);
  out.bytes(sections.counters.take());
  out.zeros(counters_padding);
  out.padded(sections.bitmap);
  out.padded(names);
  for (const VtableSpec& vtable : spec.vtables) {
    const size_t start = out.size();
    out.zeros(spec.pointer_size == 8 ? 24 : 16);
    out.patch<u64>(start, md5_hash(vtable.name));
    patch_pointer(out, start + 8, vtable.address, spec);
    out.patch<u32>(start + 8 + spec.pointer_size, vtable.size);
  }
  out.padded(vtable_names);
  if (spec.has_value_data) out.bytes(sections.values.take());
  return out.take();
}

ImageSpec random_program(const std::string& prefix, size_t functions, u32 version) {
  ImageSpec program{.version = version, .binary_ids = {prefix}};
  for (size_t i = 0; i < functions; ++i) {
    FunctionSpec& function = program.functions.emplace_back();
    function.name = fmt::format("{}_{}", prefix, i);
    Random random(md5_hash(function.name));
    function.hash = random() >> 4U;
    function.counts.assign(1 + random() % 9, 0);
    function.address = 0x1000 + 16 * i;
    if (random() % 4 == 0) function.calls.resize(1 + random() % 3);
    if (random() % 8 == 0) function.sizes.resize(1);
    if (version >= 9 && random() % 8 == 0) function.bitmap.resize(1 + random() % 10);
    if (version >= 10 && random() % 8 == 0) {
      function.vtables.resize(1);
      program.vtables.push_back({"_ZTV" + function.name, 0x800000 + 64 * i, 48});
    }
  }
  return program;
}

ImageSpec random_run(ImageSpec program, Random& random, u64 rarity) {
  const u64 slide = random() % 4096 * 0x10000;
  program.base += slide;
  for (FunctionSpec& function : program.functions) function.address += slide;
  for (VtableSpec& vtable : program.vtables) vtable.address += slide;

  const auto fill = [&](Sites& sites, const auto& value) {
    for (Values& site : sites) {
      std::set<u64> seen;
      for (u64 left = random() % 4; left > 0; --left) seen.insert(value());
      for (const u64 one : seen) site.emplace_back(one, 1 + random() % 1000);
    }
  };
  for (FunctionSpec& function : program.functions) {
    if (random() % rarity != 0) continue;
    for (u64& count : function.counts) count = random() % 1000;
    for (u8& bits : function.bitmap) bits = static_cast<u8>(random());
    fill(function.calls, [&] { return program.functions[random() % program.functions.size()].address; });
    fill(function.sizes, [&] { return random() % 16; });
    fill(function.vtables, [&] { return program.vtables[random() % program.vtables.size()].address + 16; });
  }
  return program;
}

}  // namespace profuse::testing
