// A libFuzzer entry for each decoder, chosen by PROFUSE_DECODER. scripts/fuzz runs them.
//
// With PROFUSE_SEEDS set, it only writes each decoder's seeds into a folder of that name there.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include <tbb/global_control.h>
#include <zstd.h>

#include "formats/bolt/fdata.h"
#include "formats/bolt/yaml.h"
#include "formats/common/gcov_magic.h"
#include "formats/gcda/reader.h"
#include "formats/instr/indexed.h"
#include "formats/instr/raw_image.h"
#include "formats/instr/text.h"
#include "formats/lcov/reader.h"
#include "formats/memprof/raw.h"
#include "formats/memprof/section.h"
#include "formats/memprof/yaml.h"
#include "formats/partial/envelope.h"
#include "formats/sample/binary.h"
#include "formats/sample/gcov.h"
#include "formats/sample/text.h"
#include "stages/read/decompress.h"
#include "tests/fuzz/containers.h"
#include "tests/support/specimens.h"

namespace profuse::testing {
namespace {

using Bytes = std::string_view;

// Each tries a decoder alone, which is quick, and says whether the bytes are worth taking through all the
// stages.
using Entry = bool (*)(Bytes);

template <class Records, bool (*looks_like)(Bytes), void (*read)(Bytes, const Limits&, Records&)>
bool read_records(Bytes bytes) {
  Records records;
  if (!looks_like(bytes)) return false;
  read(bytes, {}, records);
  return true;
}

void read_first_indexed(Bytes bytes, const Limits& limits, instr::RecordList& list) {
  MemoryBudget budget(limits);
  instr::read_indexed(bytes, limits, {}, budget, list);
}

void read_with_outline(Bytes bytes, const Limits& limits, sample::Records& records) {
  sample::binary::Outline outline;
  sample::binary::read(bytes, limits, records, &outline);
}

template <void (*read)(Bytes)>
bool read_container(Bytes bytes) {
  read(bytes);
  return false;
}

const std::map<std::string, Entry> entries = {
    {"raw", instr::looks_like_raw},
    {"indexed", read_records<instr::RecordList, instr::looks_like_indexed, read_first_indexed>},
    {"text", read_records<instr::RecordList, instr::looks_like_text, instr::read_text>},
    {"heap-raw", [](Bytes bytes) { return !memprof::read_raw(bytes).empty(); }},
    {"heap-yaml",
     [](Bytes bytes) {
       return memprof::looks_like_yaml(bytes) && !memprof::read_yaml(bytes).profile.empty();
     }},
    {"fdata", bolt::looks_like_fdata},
    {"bolt-yaml", bolt::looks_like_yaml},
    {"lcov", [](Bytes bytes) { return lcov::likeness_of(bytes) >= lcov::Likeness::one_record; }},
    {"gcda", is_gcda},
    {"gcda-stream", gcda::looks_like_stream},
    {"gcov", read_records<sample::Records, sample::gcov::looks_like, sample::gcov::read>},
    {"sample-text", read_records<sample::Records, sample::text::looks_like, sample::text::read>},
    {"sample-binary", read_records<sample::Records, sample::binary::looks_like, read_with_outline>},
    {"partial", [](Bytes content) { return partial::read_manifest(content, 1), !content.empty(); }},
    {"sections", read_container<read_sections>},
    {"elf", read_container<read_binary>},
    {"archive", read_container<read_archive>},
    {"list", read_container<read_lists>},
};

std::string setting(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): there is one thread
  return value != nullptr ? value : "";
}

// libzstd reserves the whole window that a frame asks for, as `zstd --long=31` needs. Only the part that is
// written takes memory, but libFuzzer would report the reservation as a huge allocation.
bool asks_for_large_zstd_window(std::string_view bytes) {
  constexpr std::string_view magic = "\x28\xb5\x2f\xfd";
  constexpr unsigned single_segment = 0x20;
  constexpr unsigned window_of_128_mib = 17U << 3U;
  for (size_t at = bytes.find(magic); at != std::string_view::npos; at = bytes.find(magic, at + 1)) {
    const std::string_view header = bytes.substr(at + magic.size());
    if (header.size() < 2) break;
    if ((static_cast<u8>(header[0]) & single_segment) == 0) {
      if (static_cast<u8>(header[1]) > window_of_128_mib) return true;
      continue;
    }
    // The window of a single segment is its stated size.
    const auto size = ZSTD_getFrameContentSize(bytes.data() + at, bytes.size() - at);
    if (size > (128U << 20U) && size < ZSTD_CONTENTSIZE_ERROR) return true;
  }
  return false;
}

// Throws unless every entry has a seed, and accepts its seeds. A fuzzer would otherwise start with nothing to
// go on.
void write_seeds(const std::filesystem::path& root) {
  std::vector<Specimen> seeds = specimens();
  std::ranges::move(container_specimens(), std::back_inserter(seeds));
  for (const auto& [name, entry] : entries) {
    if (std::ranges::find(seeds, name, &Specimen::decoder) == seeds.end())
      throw Error(diag::internal_error, "{} has no seed", name);
  }
  for (Specimen& specimen : seeds) {
    // A partial merge is fuzzed inside its checksum.
    if (specimen.decoder == "partial") {
      Buffer content;
      Decompressor().expand(Compression::zstd, partial::open_envelope(specimen.bytes).frame, {}, content);
      specimen.bytes = content.view();
    }
    entries.at(specimen.decoder)(specimen.bytes);
    std::filesystem::create_directories(root / specimen.decoder);
    std::ofstream(root / specimen.decoder / specimen.name, std::ios::binary) << specimen.bytes;
  }
}

}  // namespace
}  // namespace profuse::testing

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  using namespace profuse::testing;
  if (setting("PROFUSE_SEEDS").empty()) return 0;
  write_seeds(setting("PROFUSE_SEEDS"));
  std::_Exit(EXIT_SUCCESS);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace profuse::testing;
  static const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  static const std::string decoder = setting("PROFUSE_DECODER");
  if (asks_for_large_zstd_window({data, size})) return 0;
  try {
    if (entries.at(decoder)({data, size})) take_through_stages({data, size}, decoder == "partial");
  } catch (const profuse::Error&) {
    return 0;
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
