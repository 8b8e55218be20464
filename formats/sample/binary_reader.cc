#include <algorithm>

#include "formats/common/zlib.h"
#include "formats/sample/binary.h"
#include "formats/sample/binary_records.h"

namespace profuse::diag {
constexpr Diagnostic unknown_section{"unknown-section", "", Topic::loss};
constexpr Diagnostic unsupported_sample_layout{
    "unsupported-sample-layout",
    "write it without the option that asks for that; if a newer LLVM wrote it, update profuse"};
constexpr Diagnostic compact_sample_encoding{
    "compact-sample-encoding", "convert it with `llvm-profdata-16 merge --sample --extbinary --use-md5`"};
constexpr Diagnostic obsolete_sample_version{"obsolete-sample-version",
                                             "convert it to text with the llvm-profdata that wrote it"};
}  // namespace profuse::diag

namespace profuse::sample::binary {
namespace {

struct SectionType {
  u64 type;
  const char* name;
  u64 known_flags;
  u64 newer_flag = 0;  // a flag that LLVM 23 defines and profuse does not support
  const char* newer_meaning = "";
};

constexpr std::array<SectionType, 7> section_types = {{
    {section::summary, "the summary section",
     flag::partial | flag::contexts | flag::flow_sensitive | flag::preinlined | flag::vtables},
    {section::names, "the names section", flag::hashed | flag::fixed_length | flag::unique_suffixes,
     u64{8} << 32U, " (indexed names)"},
    {section::symbol_list, "the symbol list section", 0, u64{1} << 32U, " (an MD5 symbol list)"},
    {section::offsets, "the function offsets section", flag::ordered, u64{2} << 32U, " (indexed offsets)"},
    {section::metadata, "the metadata section", flag::probes | flag::attributes},
    {section::contexts, "the contexts section", 0},
    {section::functions, "the functions section", 0},
}};

class SectionReader {
 public:
  SectionReader(std::string_view bytes, const Limits& limits, Records& out, Outline* outline)
      : file_(bytes), budget_(limits), records_(limits, budget_, out), out_(&out), outline_(outline) {}

  void read(Reader& in) {
    const u64 count = in.read<u64>("the number of sections");
    Reader table =
        in.within(in.array(count, 4 * sizeof(u64), "the table of sections"), "the table of sections");
    u64 end = in.place().number;
    u64 claimed = 0;
    while (!table.empty()) {
      const Place place = table.place();
      const u64 type = table.read<u64>("a section");
      const u64 flags = table.read<u64>("a section");
      Reader stored = file_.at(table.read<u64>("a section"), "a section");
      const std::string_view bytes = stored.bytes(table.read<u64>("a section"), "a section");
      end = std::max(end, stored.place().number);
      claimed += bytes.size();
      if (claimed > file_.rest().size()) throw damaged(place, "the sections overlap");
      if (outline_ != nullptr)
        outline_->sections.push_back({type, flags, stored.place().number - bytes.size(), bytes.size()});
      read_section(type, flags, bytes, place);
    }
    if (end < file_.rest().size()) {
      throw Error(diag::joined_profiles, at_offset(end), "{} bytes follow the end of the profile",
                  file_.rest().size() - end);
    }
  }

 private:
  void read_section(u64 type, u64 flags, std::string_view bytes, Place place) {
    const auto* known = std::ranges::find(section_types, type, &SectionType::type);
    if (known == section_types.end()) {
      if (!bytes.empty())
        out_->warnings.push_back(
            Message(diag::unknown_section, place, "a section of the unknown type {} is dropped", type));
      return;
    }
    if (const u64 unknown = flags & ~(known->known_flags | flag::compressed | flag::flat)) {
      throw Error(diag::unsupported_sample_layout, place, "{} has the unsupported flag {:#x}{}", known->name,
                  unknown, unknown == known->newer_flag ? known->newer_meaning : "");
    }
    take_flags(type, flags);
    if (bytes.empty() || type == section::offsets || (type == section::summary && outline_ == nullptr))
      return;
    Reader in = file_.within(bytes, known->name);
    if ((flags & flag::compressed) == 0) {
      read_contents(type, flags, in);
      return;
    }

    const Place start = in.place();
    const u64 size = in.uleb128("a section's size");
    const ZlibStream stream(in.bytes(in.uleb128("a section's size"), "a compressed section"), size, start,
                            "a section's contents", budget_);
    const std::string_view plain = out_->storage.emplace_back(stream.inflate()).view();
    try {
      in = Reader(plain).within(plain, known->name);
      read_contents(type, flags, in);
    } catch (const Error& error) {
      if (error.message().diagnostic == diag::contents_too_large) throw;
      throw Error(error.message().diagnostic, start, "in the section that is compressed here, at its {}",
                  error.what());
    }
  }

  void take_flags(u64 type, u64 flags) {
    const auto take = [&](u64 of_type, u64 bit, u32 trait) {
      out_->traits |= type == of_type && (flags & bit) != 0 ? trait : 0;
    };
    take(section::summary, flag::contexts, trait::contexts);
    take(section::summary, flag::flow_sensitive, trait::flow_sensitive);
    take(section::summary, flag::preinlined, trait::preinlined);
    take(section::names, flag::unique_suffixes, trait::unique_suffixes);
    take(section::metadata, flag::probes, trait::probes);
    has_vtables_ |= type == section::summary && (flags & flag::vtables) != 0;
  }

  void read_contents(u64 type, u64 flags, Reader& in) {
    if (type == section::summary) outline_->summary = records_.read_summary(in);
    if (type == section::names) records_.read_names(in, flags);
    if (type == section::contexts) records_.read_contexts(in);
    if (type == section::functions) records_.read_functions(in, has_vtables_);
    if (type == section::metadata) records_.read_metadata(in, flags);
    if (type == section::symbol_list)
      out_->symbol_lists.push_back(in.bytes(in.rest().size(), "the symbol list"));
    if (!in.empty()) throw damaged(in.place(), "{} bytes follow the contents of a section", in.rest().size());
  }

  Reader file_;
  MemoryBudget budget_;
  RecordReader records_;
  Records* out_;
  Outline* outline_;
  bool has_vtables_ = false;
};

void read_raw(Reader& in, const Limits& limits, Records& out, Outline* outline) {
  MemoryBudget budget(limits);
  RecordReader records(limits, budget, out);
  const Summary stated = records.read_summary(in);
  if (outline != nullptr) outline->summary = stated;
  records.read_names(in, 0);
  if (const u64 found = records.read_functions(in, false); found < stated.functions) {
    throw Error(diag::truncated_file, in.place(),
                "truncated file: the summary counts {} functions, but only {} follow", stated.functions,
                found);
  }
}

}  // namespace

bool looks_like(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, raw_magic.size());
  return start.size() >= 2 && (raw_magic.starts_with(start) || extended_magic.starts_with(start) ||
                               compact_magic.starts_with(start));
}

void read(std::string_view bytes, const Limits& limits, Records& out, Outline* outline) {
  out.clear();
  Reader in(bytes);
  const std::string_view magic = in.bytes(raw_magic.size(), "the magic");
  if (magic == compact_magic) {
    throw Error(diag::compact_sample_encoding,
                "this sample profile is in the compact encoding, which LLVM dropped in release 17");
  }
  const Place place = in.place();
  if (const u64 found = in.uleb128("the version"); found < version || found > newest_version) {
    throw Error(found < version ? diag::obsolete_sample_version : diag::unknown_version, place,
                "unsupported sample profile version {}; profuse reads versions {} and {}", found, version,
                newest_version);
  }
  out.encoding = magic == raw_magic ? Encoding::raw_binary : Encoding::extbinary;
  if (magic == raw_magic) {
    read_raw(in, limits, out, outline);
  } else {
    SectionReader(bytes, limits, out, outline).read(in);
  }
}

}  // namespace profuse::sample::binary
