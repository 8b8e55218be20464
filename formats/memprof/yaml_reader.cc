#include "formats/common/yaml_reader.h"

#include <algorithm>

#include "formats/common/counts.h"
#include "formats/common/name.h"
#include "formats/common/text.h"
#include "formats/memprof/yaml.h"

namespace profuse::diag {
constexpr Diagnostic invalid_guid{"invalid-guid", "give 64 bits in hexadecimal, after 0x, or a name"};
constexpr Diagnostic not_heap_yaml{"not-heap-yaml",
                                   "check its spelling; if a newer tool wrote it, update profuse"};
}  // namespace profuse::diag

namespace profuse::memprof {
namespace {

using yaml::optional;
using yaml::required;

Guid read_guid(yaml::Reader& in) {
  const Place place = in.place();
  const std::string text = in.text();
  if (text.starts_with("\u00a0")) throw malformed(place, "a no-break space stands before a GUID or a name");
  if (!text.starts_with("0x") && !text.starts_with("0X") && !parse_number(text)) return md5_hash(text);
  const std::optional<Guid> guid =
      parse_number(text) ? std::nullopt : parse_number(std::string_view(text).substr(2), 16);
  if (!guid) {
    throw Error(diag::invalid_guid, place, "'{}' is not a GUID", excerpt(text));
  }
  return *guid;
}

// Reads a name that can be stored in a names chunk, so it must not be empty or hold the separator byte 1.
std::string read_listable(yaml::Reader& in) {
  const Place place = in.place();
  std::string text = in.text();
  if (canonical_name(text).empty() || text.find('\1') != std::string::npos) {
    throw malformed(place, "a symbol or file name is empty, or holds the byte 1");
  }
  return text;
}

Stack read_stack(yaml::Reader& in) {
  Stack stack;
  in.list([&] {
    Frame& frame = stack.emplace_back();
    in.map(required("Function", [&] { frame.function = read_guid(in); }),
           required("LineOffset", frame.line_offset), required("Column", frame.column),
           required("IsInlineFrame", frame.is_inline));
  });
  return stack;
}

Block read_block(yaml::Reader& in) {
  Block block;
  in.each_key([&](const std::string& key) {
    const auto index = static_cast<size_t>(std::ranges::find(fields, key, &Field::name) - fields.begin());
    if (index == fields.size() || block.known[index]) {
      throw malformed(in.place(), "the MemInfoBlock field '{}' is unknown or repeated", excerpt(key));
    }
    const u64 value = in.number(saturated >> (64 - 8 * fields[index].width));
    if (fields[index].rule != Rule::junk) block.values[index] = value;
    block.known.set(index);
  });
  return block;
}

void read_record(yaml::Reader& in, Profile& profile) {
  Guid function = 0;
  std::vector<std::pair<Stack, Block>> allocations;
  std::vector<std::pair<Stack, std::set<Guid>>> calls;
  const auto allocation = [&] {
    auto& site = allocations.emplace_back();
    in.map(required("Callstack", [&] { site.first = read_stack(in); }),
           required("MemInfoBlock", [&] { site.second = read_block(in); }));
    profile.schema |= site.second.known;
  };
  const auto call = [&] {
    auto& site = calls.emplace_back();
    in.map(required("Frames", [&] { site.first = read_stack(in); }),
           optional("CalleeGuids", [&] { in.list([&] { site.second.insert(read_guid(in)); }); }));
  };
  in.map(required("GUID", [&] { function = read_guid(in); }),
         optional("AllocSites", [&] { in.list(allocation); }), optional("CallSites", [&] { in.list(call); }));
  for (auto& [stack, block] : allocations)
    profile.stacks.emplace_back(std::move(stack), Sites{.allocations = {{function, block}}});
  for (auto& [stack, callees] : calls)
    profile.stacks.emplace_back(std::move(stack), Sites{.calls = {{function, callees}}});
}

void read_sampled(yaml::Reader& in, DataAccess& data) {
  const Place place = in.place();
  DataAccess::Key key;
  DataAccess::Samples samples;
  int names = 0;
  const auto location = [&] {
    std::pair<std::string, u32> found;
    in.map(required("FileName", [&] { found.first = read_listable(in); }), optional("Line", found.second));
    samples.locations.insert(found);
  };
  in.map(optional("Symbol", [&] { ++names, key.symbol = canonical_name(read_listable(in)); }),
         optional("Hash", [&] { ++names, key.literal_hash = in.number(); }),
         optional("AccessCount", samples.count), optional("Locations", [&] { in.list(location); }));
  if (names != 1) throw malformed(place, "a sampled record needs either a Symbol or a Hash");
  data.add({.sampled = {{key, samples}}, .cold_symbols = {}, .cold_literals = {}});
}

void read_data(yaml::Reader& in, DataAccess& data) {
  in.map(optional("SampledRecords", [&] { in.list([&] { read_sampled(in, data); }); }),
         optional("KnownColdSymbols",
                  [&] { in.list([&] { data.cold_symbols.emplace(canonical_name(read_listable(in))); }); }),
         optional("KnownColdStrHashes", [&] { in.list([&] { data.cold_literals.insert(in.number()); }); }));
}

// Comments out the "---" lines before the content. llvm-profdata prints a version 4 profile's summary first,
// as a document of nothing but comments.
std::string without_summary(std::string_view text) {
  std::string rest(text);
  const auto content = static_cast<size_t>(yaml::first_content_line(text).data() - text.data());
  for (std::string_view head = text.substr(0, content); !head.empty();) {
    const std::string_view line = take_line(head);
    if (line.starts_with("---")) rest[static_cast<size_t>(line.data() - text.data())] = '#';
  }
  return rest;
}

}  // namespace

bool looks_like_yaml(std::string_view bytes) {
  const std::string_view first = yaml::first_content_line(without_utf8_mark(bytes));
  return first.starts_with("HeapProfileRecords:") || first.starts_with("DataAccessProfiles:");
}

YamlProfile read_yaml(std::string_view bytes) {
  const std::string text = without_summary(without_byte_order_mark(bytes));
  YamlProfile read;
  yaml::Reader in(text);
  in.map(optional("HeapProfileRecords", [&] { in.list([&] { read_record(in, read.profile); }); }),
         optional("DataAccessProfiles", [&] { read_data(in, read.profile.data); }));
  read.has_end_marker = in.finish();
  if (!in.unknown_keys.empty()) {
    throw Error(diag::not_heap_yaml, "the key '{}' is not part of a heap profile", *in.unknown_keys.begin());
  }
  return read;
}

}  // namespace profuse::memprof
