#include "tests/support/specimens.h"

#include "formats/memprof/raw.h"
#include "formats/partial/envelope.h"
#include "pipeline/mergers.h"
#include "stages/instr/options.h"
#include "stages/lcov/options.h"
#include "stages/sample/options.h"
#include "tests/support/bolt_builder.h"
#include "tests/support/files.h"
#include "tests/support/gcda_builder.h"
#include "tests/support/heap_builder.h"
#include "tests/support/raw_builder.h"
#include "tests/support/sample_builder.h"
#include "tests/support/tracefile_builder.h"

namespace profuse::testing {
namespace {

using sample::Encoding;

std::string converted(const std::vector<Weighted>& files, void (*choose)(MergeOptions&)) {
  MergeOptions options = one_thread();
  choose(options);
  const Outcome outcome = merge_files(files, options);
  if (!outcome.report.succeeded)
    throw Error(diag::internal_error, "a specimen cannot be made: {}", outcome.said);
  return outcome.output;
}

void add_instr(std::vector<Specimen>& all, Random& random) {
  ImageSpec image{
      .functions =
          {{.name = "f", .counts = {1, 2, 3}, .address = 0x100, .calls = {{{0x100, 2}}}, .sizes = {{{8, 1}}}},
           {.name = "g", .counts = {2, 0}, .vtables = {{{0x208, 1}}}, .bitmap = {5}}},
      .vtables = {{"_ZTV1A", 0x200, 16}},
      .flags = instr::flag::ir | instr::flag::temporal,
      .binary_ids = {"id"}};
  const std::string raw = raw_image(image);
  image.has_value_data = false;
  const size_t continuous = raw_image(image).size();
  all.push_back(
      {"raw", "two raw images", raw + raw, false, {continuous, raw.size(), raw.size() + continuous}});
  all.push_back({"raw", "raw 7, 32-bit and big-endian",
                 raw_image({.functions = {{.name = "f"}},
                            .version = 7,
                            .order = std::endian::big,
                            .pointer_size = 4,
                            .compress_names = false})});
  all.push_back({"indexed", "indexed 7", converted({raw}, [](MergeOptions& options) {
                   options.of<instr::Options>().emit.llvm_release = 14;
                 })});
  all.push_back({"indexed", "indexed 14", converted({raw}, [](MergeOptions& options) {
                   options.of<instr::Options>().emit.llvm_release = 23;
                   options.of<instr::Options>().emit.keep_vtable_names = true;
                 })});
  all.push_back(
      {"text", "instrumentation text",
       converted({raw}, [](MergeOptions& options) { options.of<instr::Options>().emit.as_text = true; }),
       true});

  const std::string dump = raw_dump(5, {{address_of("allocate"), address_of("work")}});
  all.push_back(
      {"heap-raw", "two heap dumps", dump + raw_dump(3, {{address_of("work")}}), false, {dump.size()}});
  const std::string yaml = random_heap_yaml(random, 1);
  all.push_back({"heap-yaml", "heap YAML", yaml, true});
  all.push_back({"indexed", "MemProf 2", converted({yaml}, [](MergeOptions& options) {
                   options.of<instr::Options>().emit.heap.version = 2;
                 })});
  all.push_back({"indexed", "MemProf 4", converted({yaml}, [](MergeOptions& options) {
                   options.of<instr::Options>().emit.heap.version = 4;
                 })});
  all.push_back({"partial", "a partial merge of counts and heap data",
                 converted({raw, yaml}, [](MergeOptions& options) { options.product = Product::partial; })});
}

void add_samples(std::vector<Specimen>& all, Random& random) {
  const auto small = [&](Encoding encoding, u32 traits = 0, sample::binary::Layout layout = {}) {
    static const sample::Symbol f{"f"};
    static const sample::Symbol g{"g"};
    sample::Function function{
        {.symbol = &f,
         .checksum = traits & sample::trait::probes,
         .total = {300},
         .counts = {{.location = 1, .sum = {random() % 200}},
                    {.location = 1, .symbol = &g, .sum = {4}, .kind = sample::Kind::target}},
         .callees = {{.call_site = sample::location_at(2, 0x401), .symbol = &g, .counts = {{.sum = {9}}}}}}};
    if (encoding == Encoding::text || encoding == Encoding::extbinary)
      function.counts.push_back({.location = 3, .symbol = &g, .kind = sample::Kind::vtable});
    if ((traits & sample::trait::contexts) != 0) function.callers = {{&g, 5}};
    return encode({.functions = {function}, .traits = traits, .symbol_list = {"cold"}}, encoding, layout);
  };
  for (const Encoding encoding : {Encoding::gcov_1, Encoding::gcov_3}) {
    const std::string bytes = small(encoding);
    constexpr size_t working_set = 8 + 128 * 12;
    constexpr size_t modules = 12;
    all.push_back({"gcov",
                   std::string(name_of(encoding)),
                   bytes,
                   false,
                   {bytes.size() - working_set - modules, bytes.size() - working_set}});
  }
  const std::string text = small(Encoding::text, sample::trait::contexts | sample::trait::probes);
  all.push_back({"sample-text", "sample text", text, true});
  all.push_back({"sample-binary", "raw binary samples", small(Encoding::raw_binary)});
  all.push_back({"sample-binary", "extbinary with probes",
                 small(Encoding::extbinary, sample::trait::probes, {.is_split = true})});
  all.push_back(
      {"sample-binary", "extbinary with contexts",
       small(Encoding::extbinary, sample::trait::contexts, {.hashes_names = true, .compresses = true})});
  all.push_back({"partial", "a partial merge of samples",
                 converted({text}, [](MergeOptions& options) { options.product = Product::partial; })});
}

void add_gcda(std::vector<Specimen>& all, Random& random) {
  const auto add = [&](const char* decoder, const char* name, std::string bytes,
                       std::set<size_t> whole_at = {}) {
    all.push_back({decoder, name, std::move(bytes), false, std::move(whole_at), true});
  };
  const std::string newest = random_gcda(random, 2);
  add("gcda", "gcda of GCC 16", newest);
  GcdaBuilder coverage;
  coverage.summary().function(1).zeros(0, 2).function(2).record(0, {4}).function(3).zeros(0, 3);
  add("gcda", "gcda of coverage", coverage.function(4).record(0, {5, 0}).end());
  add("gcda", "gcda of GCC 9", gcda_of("A95*", 3, {8, 2, 5}));
  add("gcda", "gcda of GCC 10", gcda_of("B04*", 4, {5, 8, 12, 9, 8, 0, 0, 0, 0}));
  add("gcda", "gcda of GCC 11, big-endian",
      GcdaBuilder("B13*", 7, std::endian::big)
          .summary()
          .placeholder()
          .function()
          .zeros(0, 2)
          .record(7, {4})
          .end());
  // Up to its summary, it is what a kernel writes.
  const std::string clang =
      GcdaBuilder("408*").function().record(0, {1, 0}).words({0xa3000000, 3, 0, 0, 1}).end(2);
  add("gcda", "gcda of clang", clang, {clang.size() - 28});
  const std::string entry =
      in_stream("/object.gcda", GcdaBuilder("B62*").function().record(0, {1, 2}).record(8, {5, 6}).end());
  add("gcda-stream", "a stream of gcda files", entry + entry, {entry.size()});
  MergeOptions partial = for_gcda(one_thread());
  partial.product = Product::partial;
  add("partial", "a partial merge of gcda files", merge_files({newest}, partial).output);
}

}  // namespace

MergeOptions Specimen::options() const { return is_gcda ? for_gcda() : with_heap_program(); }

std::vector<Specimen> specimens() {
  Random random(1);
  std::vector<Specimen> all;
  add_instr(all, random);
  add_samples(all, random);
  all.push_back({"fdata", "fdata", random_fdata(random, 2), true});
  all.push_back({"fdata", "fdata samples",
                 "boltedcollection\nno_lbr cycles:u\n1 a\\ b/1 1f 7\n4 f 0 3 [unknown] 8 2\n", true});
  all.push_back({"bolt-yaml", "BOLT YAML", random_bolt_yaml(random, 2), true});
  const std::string tracefile = random_tracefile(random, 1, 2, "test");
  all.push_back({"lcov", "a tracefile", tracefile, true});
  all.push_back({"partial", "a partial merge of tracefiles",
                 converted({tracefile}, [](MergeOptions& options) { options.product = Product::partial; })});
  add_gcda(all, random);
  return all;
}

MergeOptions with_heap_program() {
  MergeOptions options;
  options.binaries.paths = {heap_program()};
  return options;
}

namespace {

// The size chooses among the options, so that damaged copies of one file meet them all.
MergeOptions options_for(std::string_view bytes) {
  MergeOptions options = memprof::looks_like_raw(bytes) ? with_heap_program() : MergeOptions();
  options.inspect.all_functions = true;
  options.of<instr::Options>().show.contents = options.of<sample::Options>().contents =
      bytes.size() % 5 < 2 ? Contents::description : Contents::both;
  options.of<instr::Options>().emit.as_text = bytes.size() % 2 == 0;
  options.of<instr::Options>().emit.heap.version = static_cast<u32>(2 + bytes.size() % 3);
  options.of<sample::Options>().emit.encoding = static_cast<Encoding>(bytes.size() % 7);
  options.of<sample::Options>().emit.nesting = static_cast<sample::Nesting>(bytes.size() % 3);
  options.of<sample::Options>().scales_discriminators = bytes.size() % 2 == 0;
  options.of<lcov::Options>().emit = {.is_version_1 = bytes.size() % 2 == 0, .allows_changed_sources = true};
  return options;
}

}  // namespace

bool take_through_stages(std::string_view bytes, bool is_partial) try {
  if (is_partial) partial::read_manifest(bytes, 1);
  for (const Product product : {Product::profile, Product::partial, Product::inspection}) {
    const MergeOptions options = options_for(bytes);
    if (bytes.empty()) return false;
    const Mergers mergers(all_families(), {&options}, 1, product == Product::inspection);
    Merger& merger = mergers.for_file(bytes);
    for (InputIndex input = 0; input < 2; ++input) {
      FileFacts facts;
      merger.decode(0, {bytes, "", is_partial ? 1U : 0U}, facts);
      merger.normalise(0, facts);
      if (!facts.has_records && !is_partial) return true;
      merger.accumulate(0, 1 + input, input);
    }
    merger.shard_merge();
    try {
      Diagnostics diagnostics;
      if (product == Product::profile) merger.emit(diagnostics);
      if (product == Product::partial) merger.save(diagnostics);
      if (product == Product::inspection) merger.inspect(diagnostics);
    } catch (const Error&) {
      continue;  // the file is sound, but the encoding that was chosen cannot hold it
    }
  }
  return true;
} catch (const Error&) {
  return false;
}

}  // namespace profuse::testing
