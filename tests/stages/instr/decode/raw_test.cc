#include "formats/instr/indexed.h"
#include "tests/support/check.h"
#include "tests/support/instr_stages.h"

namespace profuse::testing {
namespace {

using namespace instr;

std::string decode_error(const std::string& bytes) {
  return error_of([&] { const InstrMerge merge({bytes}); });
}

ImageSpec caller_and_callee() {
  return {.functions = {{.name = "caller",
                         .hash = 7,
                         .counts = {5, 0, 2},
                         .address = 0x1000,
                         .calls = {{}, {{0x2000, 4}, {0x9999, 1}}},
                         .sizes = {{{16, 3}}}},
                        {.name = "callee", .counts = {4}, .address = 0x2000}},
          .binary_ids = {"twenty bytes of id.."}};
}

const Limits usual_limits;
const BinaryFinder no_binaries({});

TEST_CASE("every version, width, byte order and name encoding reads alike") {
  for (const u32 version : {4, 5, 7, 8, 9, 10, 11}) {
    for (u32 variant = 0; variant < 16; ++variant) {
      INFO("version ", version, " variant ", variant);
      ImageSpec image = caller_and_callee();
      image.version = version;
      image.pointer_size = (variant & 1U) != 0 ? 4 : 8;
      image.order = (variant & 2U) != 0 ? std::endian::big : std::endian::little;
      image.compress_names = (variant & 4U) != 0;
      image.section_padding = (variant & 8U) != 0 && version >= 5 ? 4096 : 0;
      if (version >= 9) image.functions[1].bitmap = {0x81, 2, 3};
      if (version >= 10) {
        image.functions[0].vtables = {{{0x3010, 6}}};
        image.vtables = {{"_ZTV1A", 0x3000, 24}};
      }

      const InstrMerge merge({raw_image(image)});
      CHECK(merge["caller"].hash == 7);
      CHECK(merge["caller"].counts == Counts{5, 0, 2});
      CHECK(values_at(merge["caller"], indirect_call, 0).empty());
      CHECK(values_at(merge["caller"], indirect_call, 1) == Values{{md5_hash("callee"), 4}, {0, 1}});
      CHECK(values_at(merge["caller"], memory_size) == Values{{16, 3}});
      CHECK(values_at(merge["caller"], vtable) ==
            (version >= 10 ? Values{{md5_hash("_ZTV1A"), 6}} : Values{}));
      CHECK(merge["callee"].counts == Counts{4});
      CHECK(merge["callee"].bitmap == image.functions[1].bitmap);
      CHECK(merge.result.profile.binary_ids.size() == (version >= 7 ? 1 : 0));
    }
  }
}

TEST_CASE("versions, widths and byte orders mix in one run and in one file") {
  std::vector<Weighted> files;
  std::string all_in_one;
  for (const u32 version : {4, 5, 7, 8, 9, 10, 11}) {
    ImageSpec image = caller_and_callee();
    image.version = version;
    image.pointer_size = version % 2 == 0 ? 4 : 8;
    image.order = version % 3 == 0 ? std::endian::big : std::endian::little;
    files.emplace_back(raw_image(image));
    all_in_one += raw_image(image) + std::string(version, '\0');
  }
  files.emplace_back(all_in_one);
  const InstrMerge merge(files);
  CHECK(merge["caller"].counts == Counts{70, 0, 28});
  CHECK(values_at(merge["caller"], indirect_call, 1) == Values{{md5_hash("callee"), 56}, {0, 14}});
  CHECK(merge.result.profile.binary_ids == std::set<std::string>{"twenty bytes of id.."});
}

TEST_CASE("a coverage byte counts 1 when it is cleared, and runs add up") {
  const std::string image =
      raw_image({.functions = {{.name = "f", .counts = {1, 0, 1}}, {.name = "g", .counts = {0}}},
                 .flags = flag::ir | flag::byte_coverage});
  const InstrMerge merge({image, {image, 2}});
  CHECK(merge["f"].counts == Counts{3, 0, 3});
  CHECK(merge["g"].counts == Counts{0});
  CHECK(merge.result.profile.flags == (flag::ir | flag::byte_coverage));
}

TEST_CASE("counters need no alignment, as on Windows") {
  ImageSpec image = caller_and_callee();
  image.counters_lead = 7;
  CHECK(InstrMerge({raw_image(image), raw_image(image)})["caller"].counts == Counts{10, 0, 4});
}

TEST_CASE("a timestamp is not a count") {
  const InstrMerge words({raw_image(
      {.functions = {{.name = "f", .counts = {saturated, 3, 4}}}, .flags = flag::ir | flag::temporal})});
  CHECK(words["f"].counts == Counts{3, 4});
  CHECK(words.result.profile.traces.sample.empty());  // the function was never called
  const InstrMerge bytes({raw_image({.functions = {{.name = "f", .counts = {1, 1, 1, 1, 1, 1, 1, 1, 0, 1}}},
                                     .flags = flag::ir | flag::temporal | flag::byte_coverage})});
  CHECK(bytes["f"].counts == Counts{0, 1});
}

TEST_CASE("each way to miss the counter section has its own message, in bytes") {
  const auto error_for = [](u64 flags, i64 offset, size_t counters, u32 pointer_size = 8) {
    return decode_error(
        raw_image({.functions = {{.name = "f", .counts = {1, 2, 3}},
                                 {.name = "g", .counts = Counts(counters), .counter_offset = offset}},
                   .flags = flags,
                   .pointer_size = pointer_size}));
  };
  CHECK(error_for(0, 0, 0) == "offset 0xf0: number of counters is zero");
  CHECK(error_for(0, -8, 1) == "offset 0xd0: counter offset -8 is negative");
  CHECK(error_for(0, -8, 1, 4) == Has("counter offset -8 is negative"));
  CHECK(error_for(0, 24, 1) == Has("counter offset 24 is greater than the maximum counter offset 23"));
  CHECK(error_for(0, 8, 3) == Has("number of counters 3 is greater than the maximum number of counters 2"));
  CHECK(error_for(0, 17, 1) == Has("number of counters 1 is greater than the maximum number of counters 0"));
  CHECK(error_for(0, 8, 2) == "no error");

  CHECK(error_for(flag::byte_coverage, 0, 0) == Has("number of counters is zero"));
  CHECK(error_for(flag::byte_coverage, -1, 1) == Has("counter offset -1 is negative"));
  CHECK(error_for(flag::byte_coverage, 3, 1) ==
        Has("counter offset 3 is greater than the maximum counter offset 2"));
  CHECK(error_for(flag::byte_coverage, 1, 3) ==
        Has("number of counters 3 is greater than the maximum number of counters 2"));
  CHECK(error_for(flag::byte_coverage, 1, 2) == "no error");
}

TEST_CASE("an unknown version or flag is named") {
  for (const u32 version : {6, 12}) {
    CHECK(decode_error(raw_image({.version = version})) ==
          fmt::format("offset 0x8: unknown raw profile version {}; profuse reads versions 4, 5 and 7 to 11",
                      version));
  }
  CHECK(decode_error(raw_image({.flags = u64{1} << 54U})) == Has("unknown flag bits 0x40000000000000"));
}

TEST_CASE("only a version above the known ones is blamed on a newer compiler") {
  for (const u32 version : {0, 1, 3, 6, 12}) {
    const std::string said = merge_files({raw_image({.version = version})}).said;
    CHECK((said == Has("newer")) == (version == 12));
    CHECK((said == Has("too old")) == (version == 1 || version == 3));
  }
}

TEST_CASE("a count that no run can reach makes the file bad") {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    const auto with_count = [&](u64 count) {
      return raw_image({.functions = {{.name = "f", .counts = {0, count}}}, .order = order});
    };
    CHECK(decode_error(with_count(u64{1} << 56U)) == "no error");
    CHECK(decode_error(with_count((u64{1} << 56U) + 1)) == Has("counter 1 of f is 72057594037927937"));
  }
}

TEST_CASE("on request, a function with such a count is left out of its file, as if it had no record") {
  MergeOptions skipping;
  skipping.of<instr::Options>().skips_bad_functions = true;
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    Random random(6);
    ImageSpec sound = random_run(random_program("f", 40), random, 1);
    sound.order = order;
    sound.functions.front() = {.name = "first", .counts = {1, 2}, .calls = {{{0x1000, 1}}}, .bitmap = {1}};
    ImageSpec wild = sound;
    wild.functions.front().counts[1] = saturated;
    wild.functions.insert(wild.functions.begin() + 20,
                          {.name = "wild", .counts = {saturated / 3}, .sizes = {{{8, 1}}}});
    ImageSpec without = sound;
    without.functions.erase(without.functions.begin());

    const Outcome outcome = merge_files({raw_image(wild), raw_image(sound), {raw_image(wild), 3}}, skipping);
    const bool is_same = outcome.output == merge_files({{raw_image(without), 4}, raw_image(sound)}).output;
    CHECK(is_same);
    CHECK(outcome.report.diagnostics.at(0).count == 4);
    CHECK(outcome.said == Has("counter 0 of wild"));
    CHECK(merge_files({raw_image(wild)}).said == Has("--skip-bad-functions"));
  }
  CHECK(merge_files({raw_image({.functions = {{.name = "f", .counts = {saturated}}}})}, skipping).said ==
        Has("no input has a record"));
}

TEST_CASE("a record whose name is missing makes the file bad") {
  std::string image = raw_image({.functions = {{.name = "function"}}, .compress_names = false});
  image[image.find("function")] = 'F';
  CHECK(decode_error(image) == Has("offset 0x80: no name in the names section has this record's name hash"));
}

TEST_CASE("records cannot multiply a small file into a huge result") {
  ImageSpec image{.functions = {{.name = "f", .counts = Counts(2000)}}};
  for (u64 hash = 2; hash < 200; ++hash) {
    image.functions.push_back({.name = "f", .hash = hash, .counts = Counts(2000), .counter_offset = 0});
  }
  CHECK(decode_error(raw_image(image)) == Has("the records claim 3184000 bytes"));

  ImageSpec sites{.functions = std::vector(20, FunctionSpec{.name = "f", .calls = Sites(65535)})};
  sites.has_value_data = false;
  CHECK(decode_error(raw_image(sites)) == Has("the records claim"));

  std::string names = "f";
  for (int i = 0; i < 10'000; ++i) names += "\1f";
  CHECK(decode_error(raw_image({.functions = {{.name = names}}})) == Has("more names than it has bytes"));
}

TEST_CASE("a dump without records for its counters is refused, not merged as empty") {
  std::string image = raw_image({}) + std::string(8, '\1');
  store<u64>(&image[40], 1);
  CHECK(decode_error(image) == Has("built for correlation"));
}

TEST_CASE("continuous mode's missing value data is read as empty, and said") {
  ImageSpec image = caller_and_callee();
  image.has_value_data = false;
  const InstrMerge merge({raw_image(image) + std::string(64, '\0') + raw_image(image)});
  CHECK(merge["caller"].counts == Counts{10, 0, 4});
  CHECK(merge["caller"].sites == SiteCounts{2, 1, 0});
  CHECK(merge.said == Has("continuous mode"));
}

TEST_CASE("bytes after the last image are refused") {
  CHECK(decode_error(raw_image(caller_and_callee()) + "trailing") == Has("8 bytes after the last image"));
}

TEST_CASE("every cut is called truncation, except where an image or its sections end") {
  Random random(3);
  ImageSpec image = random_run(random_program("f", 12), random, 1);
  const std::string whole = raw_image(image) + raw_image(image);
  image.has_value_data = false;
  const size_t sections = raw_image(image).size();
  const std::set<size_t> boundaries = {sections, whole.size() / 2, whole.size() / 2 + sections};
  for (size_t size = 1; size < whole.size(); ++size) {
    INFO("cut at ", size);
    CHECK(decode_error(whole.substr(0, size)) == Has(boundaries.contains(size) ? "no error" : "truncated"));
  }
}

TEST_CASE("with any byte changed, a cached layout gives what decoding afresh gives") {
  Random random(4);
  MergeOptions uncached;
  uncached.budgets.shared_cache = 0;
  const auto outcome = [](const std::vector<Weighted>& files, const MergeOptions& options) {
    std::string bytes;
    const std::string error = error_of([&] {
      const InstrMerge merge(files, options);
      bytes = joined(make_all(write_indexed(merge.result.profile, 14)));
    });
    return error + bytes;
  };
  for (const u32 version : {7, 10}) {
    const ImageSpec program = random_program("g", 6, version);
    const std::string first = raw_image(random_run(program, random, 1));
    const std::string second = raw_image(random_run(program, random, 1));
    for (size_t offset = 0; offset < second.size(); ++offset) {
      INFO("version ", version, " offset ", offset);
      std::string changed = second;
      changed[offset] = static_cast<char>(changed[offset] ^ 8);
      const bool agree = outcome({first, changed}, {}) == outcome({first, changed}, uncached);
      CHECK(agree);
    }
  }
}

TEST_CASE("programs with equal section sizes and build ids are never confused") {
  for (const std::vector<std::string>& ids :
       {std::vector<std::string>{}, std::vector<std::string>{"same id"}}) {
    // Large enough that the cache's key does not sample the one record that differs.
    ImageSpec original = random_program("f", 500);
    original.binary_ids = ids;
    original.compress_names = false;
    original.functions[101] = {.name = "aaaa", .counts = {1, 2}};
    original.functions[102] = {.name = "next", .counts = {3}};
    ImageSpec other = original;

    other.functions[101].name = "bbbb";
    const InstrMerge renamed({raw_image(original), raw_image(other)});
    CHECK(renamed["aaaa"].counts == Counts{1, 2});
    CHECK(renamed["bbbb"].counts == Counts{1, 2});

    other = original;
    other.functions[101].hash = 2;
    CHECK(InstrMerge({raw_image(original), raw_image(other)}).records().size() == 501);

    other = original;
    std::swap(other.functions[101], other.functions[102]);
    const InstrMerge reordered({raw_image(original), raw_image(other)});
    CHECK(reordered["aaaa"].counts == Counts{2, 4});
    CHECK(reordered["next"].counts == Counts{6});
  }
}

TEST_CASE("binaries that share some chunks of names each get their own names") {
  std::vector<Weighted> files;
  for (u64 i = 0; i < 6; ++i) {
    ImageSpec program = random_program("library", 90);
    program.names_in_a_chunk = 10;
    program.functions[15 * i].name = fmt::format("own_{}", i);
    program.functions[15 * i].counts = {i};
    files.emplace_back(raw_image(program));
  }
  MergeOptions uncached;
  uncached.budgets.shared_cache = 0;
  const InstrMerge merge(files);
  CHECK(merge.records().size() == 96);
  CHECK(merge["own_5"].counts == Counts{5});
  const bool is_same = merge_files(files, one_thread()).output == merge_files(files, uncached).output;
  CHECK(is_same);
}

TEST_CASE("a layout is surplus only if its names were known") {
  NamePool names(available_kernels().front().md5);
  RawDecoder decoder(names, available_kernels().front(), usual_limits, saturated, no_binaries,
                     CorrelationKind::any);
  ImageSpec program = random_program(std::string(100, 'f'), 1000);
  FileFacts facts;
  CHECK(decoder.decode({raw_image(program)}, facts).runs.at(0).layout->surplus() == 0);
  program.functions.pop_back();
  const auto relinked = decoder.decode({raw_image(program)}, facts).runs.at(0).layout;
  CHECK(relinked->surplus() == relinked->memory());
}

TEST_CASE("runs at different addresses share one layout, in every version") {
  Random random(5);
  for (const u32 version : {4, 5, 7, 8, 9, 10, 11}) {
    NamePool names(available_kernels().front().md5);
    RawDecoder decoder(names, available_kernels().front(), usual_limits, Budgets().shared_cache, no_binaries,
                       CorrelationKind::any);
    const ImageSpec program = random_program("f", 100, version);
    const std::string first = raw_image(random_run(program, random));
    const std::string second = raw_image(random_run(program, random));
    FileFacts facts;
    const RawFile first_file = decoder.decode({first}, facts);
    CHECK(decoder.decode({second}, facts).runs.at(0).layout == first_file.runs.at(0).layout);
  }
}

}  // namespace
}  // namespace profuse::testing
