#include "stages/instr/decode.h"

#include "formats/instr/indexed.h"
#include "formats/instr/repeated_values.h"
#include "formats/instr/text.h"
#include "formats/memprof/section.h"
#include "formats/memprof/yaml.h"
#include "stages/memprof/emit.h"

namespace profuse::instr {
namespace {

void describe_list(const RecordList& list, ListedFile& file, FileFacts& facts) {
  file.has_counts = list.has_functions() || !list.traces.sample.empty();
  facts.has_records = file.has_counts || !file.heap.empty();
  if (list.has_functions()) add_traits(list.flags, facts);
  if (const FunctionValue* repeat = find_repeated_size(list.values))
    facts.warnings.push_back(repeated_size(list.records[repeat->function].name, repeat->seen));
  for (const std::string_view id : list.binary_ids) facts.binary_ids.emplace(id);
}

ListedFile decode_indexed(std::string_view bytes, const EntryCache& known, RecordList& list,
                          const Limits& limits, FileFacts& facts, const RecordSink* sink) {
  ListedFile file{bytes};
  MemoryBudget budget(limits);
  read_indexed(bytes, limits, known, budget, list, sink);
  facts.format = fmt::format("LLVM indexed {}", list.version);
  u32 first_reader = oldest_llvm_release;
  u64 end = list.end;
  if (list.heap_offset != 0) {
    memprof::Section section = memprof::read_section(bytes, list.heap_offset, budget);
    facts.format += fmt::format(" with MemProf {}", section.version);
    first_reader = memprof::first_release_with(static_cast<u32>(section.version));
    end = std::max(end, section.end);
    file.heap = std::move(section.profile);
    file.heap_sites = std::move(section.sites);
  }
  if (bytes.find_first_not_of('\0', end) != std::string_view::npos) {
    throw Error(diag::joined_profiles, at_offset(end), "{} bytes follow the end of the profile",
                bytes.size() - end);
  }
  while (indexed_version_of_release(first_reader) < list.version) ++first_reader;
  facts.readers = fmt::format("clang and llvm-cov {} or later", first_reader);
  describe_list(list, file, facts);
  return file;
}

ListedFile decode_text(std::string_view bytes, RecordList& list, const Limits& limits, FileFacts& facts) {
  ListedFile file{bytes};
  read_text(bytes, limits, list);
  facts.format = "LLVM text";
  describe_list(list, file, facts);
  if (facts.has_records) check_last_line(bytes, facts);
  return file;
}

HeapDumps decode_heap_dumps(std::string_view bytes, FileFacts& facts) {
  std::vector<memprof::Dump> dumps = memprof::read_raw(bytes);
  facts.format =
      fmt::format("MemProf raw {}", std::ranges::max_element(dumps, {}, &memprof::Dump::version)->version);
  facts.has_records =
      std::ranges::any_of(dumps, [](const memprof::Dump& dump) { return !dump.contexts.empty(); });
  if (!facts.has_records) dumps.clear();
  for (const memprof::Dump& dump : dumps) {
    if (!dump.segments.empty()) facts.binary_ids.emplace(dump.segments.front().build_id);
  }
  return {std::move(dumps)};
}

HeapYaml decode_heap_yaml(std::string_view bytes, FileFacts& facts) {
  memprof::YamlProfile yaml = memprof::read_yaml(bytes);
  facts.format = "MemProf YAML";
  facts.has_records = !yaml.profile.empty();
  if (!yaml.has_end_marker) facts.warnings.push_back(missing_end_marker());
  return {std::move(yaml.profile)};
}

Payload decode_payload(std::string_view bytes, NamePool& names, FileFacts& facts) {
  Payload payload = read_payload(bytes, names);
  if (!payload.records.empty()) add_traits(payload.provenance.flags, facts);
  facts.binary_ids = payload.provenance.binary_ids;
  facts.binary_ids.insert(payload.heap.extras.build_ids.begin(), payload.heap.extras.build_ids.end());
  return payload;
}

}  // namespace

Claim claim(std::string_view bytes) {
  if (looks_like_raw(bytes))
    return {.evidence = Evidence::magic,
            .kind = Claim::Kind::raw_dump,
            .may_be_pool = true,
            .may_be_skimmed = true};
  if (memprof::looks_like_raw(bytes)) return {Evidence::magic, Claim::Kind::raw_dump};
  if (looks_like_payload(bytes)) return {.evidence = Evidence::magic, .growth = Claim::dense_growth};
  if (looks_like_indexed(bytes)) return {Evidence::magic};
  if (memprof::looks_like_yaml(bytes)) return {Evidence::record, Claim::Kind::listing};
  return {looks_like_text(bytes) ? Evidence::record : Evidence::none};
}

DecodedFile decode(const InputFile& input, RawDecoder& raw, NamePool& names, const EntryCache& known,
                   RecordList& list, const Limits& limits, FileFacts& facts, const RecordSink* sink) {
  const std::string_view bytes = input.bytes;
  if (is_payload(looks_like_payload(bytes), input)) return decode_payload(bytes, names, facts);
  if (looks_like_raw(bytes)) return raw.decode(input, facts);
  if (looks_like_indexed(bytes)) return decode_indexed(bytes, known, list, limits, facts, sink);
  if (memprof::looks_like_raw(bytes)) return decode_heap_dumps(bytes, facts);
  if (memprof::looks_like_yaml(bytes)) return decode_heap_yaml(bytes, facts);
  return decode_text(bytes, list, limits, facts);
}

}  // namespace profuse::instr
