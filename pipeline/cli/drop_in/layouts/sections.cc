#include <fmt/ranges.h>

#include "pipeline/cli/drop_in/layouts/layouts.h"
#include "pipeline/cli/drop_in/layouts/parts.h"

namespace profuse::cli {
namespace {

namespace section = sample::binary::section;
namespace section_flag = sample::binary::flag;

std::string_view section_name(u64 type) {
  switch (type) {
    case 0: return "InvalidSection";
    case section::summary: return "ProfileSummarySection";
    case section::names: return "NameTableSection";
    case section::symbol_list: return "ProfileSymbolListSection";
    case section::offsets: return "FuncOffsetTableSection";
    case section::metadata: return "FunctionMetadata";
    case section::contexts: return "CSNameTableSection";
    case section::functions: return "LBRProfileSection";
    default: return "UnknownSection";
  }
}

std::vector<std::string_view> flag_names(const sample::binary::SectionEntry& entry) {
  std::vector<std::string_view> names;
  const auto add = [&](u64 type, u64 flag, std::string_view name) {
    if (entry.type == type && (entry.flags & flag) != 0) names.push_back(name);
  };
  add(entry.type, section_flag::compressed, "compressed");
  add(entry.type, section_flag::flat, "flat");
  add(section::summary, section_flag::partial, "partial");
  add(section::summary, section_flag::contexts, "context");
  add(section::summary, section_flag::preinlined, "preInlined");
  add(section::summary, section_flag::flow_sensitive, "fs-discriminator");
  add(section::names, section_flag::hashed,
      (entry.flags & section_flag::fixed_length) != 0 ? "fixlenmd5" : "md5");
  add(section::names, section_flag::unique_suffixes, "uniq");
  add(section::offsets, section_flag::ordered, "ordered");
  add(section::metadata, section_flag::probes, "probe");
  add(section::metadata, section_flag::attributes, "attr");
  return names;
}

}  // namespace

std::string list_sections(std::span<const sample::binary::SectionEntry> sections) {
  std::string out;
  u64 total = 0;
  u64 end = 0;
  for (const sample::binary::SectionEntry& entry : sections) {
    put(out, "{} - Offset: {}, Size: {}, Flags: {{{}}}\n", section_name(entry.type), entry.offset, entry.size,
        fmt::join(flag_names(entry), ","));
    total += entry.size;
    end = std::max(end, entry.offset + entry.size);
  }
  put(out, "Header Size: {}\nTotal Sections Size: {}\nFile Size: {}\n", sections.front().offset, total, end);
  return out;
}

}  // namespace profuse::cli
