#include "stages/instr/decode.h"

#include "formats/instr/indexed.h"
#include "formats/instr/text.h"
#include "formats/memprof/section.h"
#include "formats/memprof/yaml.h"
#include "stages/instr/decode/traits.h"

namespace profuse::instr {
namespace {

void describe_list(const RecordList& list, DecodedFile& file, FileFacts& facts) {
  file.is_listed = list.has_functions() || !list.traces.sample.empty();
  facts.has_records = file.is_listed || !file.heap.empty();
  if (list.has_functions()) add_traits(list.flags, facts);
}

void decode_indexed(const EntryCache& known, RecordList& list, const Limits& limits, DecodedFile& file,
                    FileFacts& facts) {
  MemoryBudget budget(limits);
  read_indexed(file.bytes, limits, known, budget, list);
  facts.format = fmt::format("LLVM indexed {}", list.version);
  u64 end = list.end;
  if (list.heap_offset != 0) {
    memprof::Section section = memprof::read_section(file.bytes, list.heap_offset, budget);
    facts.format += fmt::format(" with MemProf {}", section.version);
    end = std::max(end, section.end);
    file.heap = std::move(section.profile);
    if (!file.heap.empty()) file.heap_extras.stored_schema |= file.heap.schema;
  }
  if (file.bytes.find_first_not_of('\0', end) != std::string_view::npos) {
    throw Error(diag::joined_profiles, at_offset(end), "{} bytes follow the end of the profile",
                file.bytes.size() - end);
  }
  describe_list(list, file, facts);
}

void decode_heap_dumps(DecodedFile& file, FileFacts& facts) {
  file.dumps = memprof::read_raw(file.bytes);
  facts.format = fmt::format("MemProf raw {}",
                             std::ranges::max_element(file.dumps, {}, &memprof::Dump::version)->version);
  facts.has_records =
      std::ranges::any_of(file.dumps, [](const memprof::Dump& dump) { return !dump.contexts.empty(); });
  if (!facts.has_records) file.dumps.clear();
}

void decode_heap_yaml(DecodedFile& file, FileFacts& facts) {
  memprof::YamlProfile yaml = memprof::read_yaml(file.bytes);
  file.heap = std::move(yaml.profile);
  file.heap_extras.written_schema = file.heap.schema;
  facts.format = "MemProf YAML";
  facts.has_records = !file.heap.empty();
  if (!yaml.has_end_marker) facts.warnings.push_back(missing_end_marker());
}

void decode_payload(NamePool& names, DecodedFile& file, FileFacts& facts) {
  Payload& payload = file.payload.emplace(read_payload(file.bytes, names));
  file.heap.stacks = std::move(payload.heap.stacks);
  file.heap_extras = std::move(payload.heap.extras);
  if (!payload.records.empty()) add_traits(payload.provenance.flags, facts);
}

}  // namespace

bool looks_like_profile(std::string_view bytes) {
  return looks_like_payload(bytes) || looks_like_raw(bytes) || looks_like_indexed(bytes) ||
         memprof::looks_like_raw(bytes) || memprof::looks_like_yaml(bytes) || looks_like_text(bytes);
}

DecodedFile decode(const InputFile& input, RawDecoder& raw, NamePool& names, const EntryCache& known,
                   RecordList& list, const Limits& limits, FileFacts& facts) {
  const std::string_view bytes = input.bytes;
  DecodedFile file;
  file.bytes = bytes;
  if (is_payload(looks_like_payload(bytes), input)) {
    decode_payload(names, file, facts);
  } else if (looks_like_raw(bytes)) {
    file.raw = raw.decode(bytes, facts);
  } else if (looks_like_indexed(bytes)) {
    decode_indexed(known, list, limits, file, facts);
  } else if (memprof::looks_like_raw(bytes)) {
    decode_heap_dumps(file, facts);
  } else if (memprof::looks_like_yaml(bytes)) {
    decode_heap_yaml(file, facts);
  } else {
    read_text(bytes, limits, list);
    facts.format = "LLVM text";
    describe_list(list, file, facts);
    if (facts.has_records) check_last_line(bytes, facts);
  }
  return file;
}

}  // namespace profuse::instr
