#include "stages/bolt/decode/fdata.h"

#include <algorithm>

#include "formats/common/text.h"
#include "stages/common/parallel.h"

namespace profuse::diag {
constexpr Diagnostic samples_without_offsets{"samples-without-offsets", "llvm-bolt does not read such lines"};
constexpr Diagnostic fdata_with_yaml{
    "fdata-with-yaml",
    "fdata counts by byte offset and YAML by basic block, and only the binary relates the two; convert the "
    "fdata with `llvm-bolt BINARY -data FILE -w FILE.yaml -o /dev/null`",
    Topic::conflict};
constexpr Diagnostic cut_line_dropped{
    "cut-line-dropped", "whatever wrote the file was probably killed, and the lines after this one are lost",
    Topic::loss};
}  // namespace profuse::diag

namespace profuse::bolt {

Trait form_trait(std::string_view form) {
  return {"cannot mix BOLT's fdata with its YAML", fmt::format("is {}", form), &diag::fdata_with_yaml};
}

std::string_view without_cut_line(std::string_view bytes, FileFacts& facts) {
  const size_t start = trim_end(bytes).rfind('\n') + 1;
  if (start == 0) return bytes;
  try {
    read_fdata_line(trim_end(bytes.substr(start)), read_fdata_header(bytes).header);
  } catch (const Error& error) {
    // Any other fault is reported when the line is read with the rest.
    const Diagnostic& fault = error.message().diagnostic;
    if (fault != diag::truncated_file && fault != diag::fdata_header_missing) return bytes;
    facts.warnings.push_back(Message(diag::cut_line_dropped, line_at(bytes, start),
                                     "the last line is cut short, and is left out"));
    return bytes.substr(0, start);
  }
  return bytes;
}

FdataText open_fdata(std::string_view bytes, FileFacts& facts) {
  FdataText text = read_fdata_header(bytes);
  const FdataHeader& header = text.header;
  facts.format = fdata_format;
  facts.readers = "llvm-bolt";
  if (text.body.empty()) return text;

  const auto trait = [&](std::string_view conflict, bool has) {
    facts.traits.push_back({conflict, has ? "has it" : "does not have it"});
  };
  facts.traits.push_back(form_trait("fdata"));
  trait("cannot mix profile with and without no_lbr", header.mode != Mode::branches);
  trait("cannot mix profile with and without boltedcollection", header.is_bolted);
  if (header.mode != Mode::branches) {
    trait("cannot mix samples with and without an offset", header.mode == Mode::samples);
  }
  if (header.mode == Mode::samples_without_offsets) {
    facts.warnings.push_back(Message(diag::samples_without_offsets, "the sample lines have no offset"));
  }
  check_last_line(bytes, facts);
  return text;
}

std::vector<LineMatches> decode_fdata(std::string_view bytes, const FdataText& text, const KnownLines& known,
                                      const Limits& limits, FileFacts& facts) {
  // Known lines go ten times as fast as new ones, so their chunks are larger.
  const size_t chunks = 1 + text.body.size() / (size_t{known.size() == 0 ? 512U : 8192U} << 10U);
  const std::vector<std::string_view> pieces = split_at_lines(text.body, chunks);
  std::vector<LineMatches> seen(chunks);
  parallel_for(chunks, [&](size_t i) { seen[i] = known.read(pieces[i], bytes, text.header, limits); });
  facts.has_records = !std::ranges::all_of(seen, &LineMatches::empty);
  return seen;
}

}  // namespace profuse::bolt
