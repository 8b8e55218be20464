// The comment lines are those that llvm-profdata writes, so that the two tools' outputs can be compared.
#include <algorithm>
#include <iterator>

#include <fmt/compile.h>

#include "formats/instr/text.h"

namespace profuse::instr {
namespace {

void write_number(std::string& out, std::string_view comment, u64 number) {
  fmt::format_to(std::back_inserter(out), FMT_COMPILE("{}{}\n"), comment, number);
}

std::string write_flags(const Profile& profile, const Directory& directory) {
  std::string out;
  const auto has = [&](u64 bit) { return (profile.flags & bit) != 0; };
  if (has(flag::context_sensitive)) {
    out += "# CSIR level Instrumentation Flag\n:csir\n";
  } else if (has(flag::ir)) {
    out += "# IR level Instrumentation Flag\n:ir\n";
  }
  if (has(flag::entry_first)) out += "# Always instrument the function entry block\n:entry_first\n";
  if (has(flag::loop_entries)) out += "# Always instrument the loop entry blocks\n:instrument_loop_entries\n";
  if (has(flag::byte_coverage)) out += "# Instrument block coverage\n:single_byte_coverage\n";
  if (!has(flag::temporal)) return out;
  write_number(out, ":temporal_prof_traces\n# Num Temporal Profile Traces:\n", profile.traces.sample.size());
  write_number(out, "# Temporal Profile Trace Stream Size:\n", profile.traces.stream_size);
  for (const Trace& trace : profile.traces.sample) {
    write_number(out, "# Weight:\n", trace.weight);
    for (const u64 function : trace.functions) (out += directory.name_of(function)) += ',';
    out += '\n';
  }
  return out + '\n';
}

void write_values(std::string& out, const StoredRecord& record, const Directory& directory) {
  constexpr std::array<std::string_view, value_kinds> kind_comments = {
      "# ValueKind = IPVK_IndirectCallTarget:\n", "# ValueKind = IPVK_MemOPSize:\n",
      "# ValueKind = IPVK_VTableTarget:\n"};
  write_number(out, "# Num Value Kinds:\n", value_kinds - std::ranges::count(record.sites, 0));
  for (u16 kind = 0; kind < value_kinds; ++kind) {
    if (record.sites[kind] == 0) continue;
    write_number(out, kind_comments[kind], kind);
    write_number(out, "# NumValueSites:\n", record.sites[kind]);
    for (u16 site = 0; site < record.sites[kind]; ++site) {
      const std::span<const SiteValue> values = record.values_at({kind, site});
      write_number(out, "", values.size());
      for (const SiteValue& value : values) {
        const std::string_view name = directory.name_of(value.value);
        out += kind == memory_size ? std::to_string(value.value)
                                   : std::string(name.empty() ? unknown_target : name);
        write_number(out, ":", value.count);
      }
    }
  }
}

}  // namespace

void write_text_record(std::string& out, const StoredRecord& record, const Directory& directory) {
  out += record.name;
  write_number(out, "\n# Func Hash:\n", record.hash);
  write_number(out, "# Num Counters:\n", record.counts.size());
  out += "# Counter Values:\n";
  for (const u64 count : record.counts) write_number(out, "", count);
  if (!record.bitmap.empty()) {
    write_number(out, "# Num Bitmap Bytes:\n$", record.bitmap.size());
    out += "# Bitmap Byte Values:\n";
    for (const u8 byte : record.bitmap) fmt::format_to(std::back_inserter(out), "{:#x}\n", byte);
    out += '\n';
  }
  if (has_sites(record.sites)) write_values(out, record, directory);
  out += '\n';
}

Pieces write_text(const Profile& profile, ForEach for_each) {
  Directory directory;
  std::vector<const Record*> records;
  for (const std::vector<Record>& part : profile.parts) {
    for (const Record& record : part) {
      records.push_back(&record);
      directory.names.emplace(record.name->hash, record.name->text);
    }
  }
  for (const std::string_view name : profile.vtable_names) directory.names.emplace(md5_hash(name), name);
  std::ranges::sort(records, {},
                    [](const Record* record) { return std::tie(record->name->text, record->hash); });

  Pieces pieces = {write_flags(profile, directory)};
  append(pieces, map_batches(std::span(records), for_each, [&](std::span<const Record* const> batch) {
           std::string out;
           for (const Record* record : batch) write_text_record(out, as_stored(*record), directory);
           return out;
         }));
  return pieces;
}

}  // namespace profuse::instr
