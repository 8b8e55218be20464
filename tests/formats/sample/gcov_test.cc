#include "formats/sample/gcov.h"

#include <array>

#include "stages/sample/emit/edits.h"
#include "stages/sample/merge.h"
#include "stages/sample/options.h"
#include "tests/support/check.h"
#include "tests/support/sample_builder.h"

namespace profuse::testing {
namespace {

using namespace sample;

constexpr std::array encodings = {Encoding::gcov_407, Encoding::gcov_1, Encoding::gcov_2, Encoding::gcov_3};
const Symbol f{"f"};

std::string fault_in(std::string_view bytes) {
  Records records;
  return error_of([&] { gcov::read(bytes, {}, records); });
}

std::string nested(size_t depth) {
  Function function{{.symbol = &f}};
  for (Body* body = &function; depth > 0; --depth) body = &body->callees.emplace_back(Body{.symbol = &f});
  return encode({.functions = {function}}, Encoding::gcov_2);
}

TEST_CASE("reading an AutoFDO profile that we wrote gives the same profile") {
  for (u64 seed = 0; seed < 20; ++seed) {
    INFO("seed ", seed);
    Random random(seed);
    const Encoding encoding = encodings.at(seed % encodings.size());
    const SampledProgram program(
        {.functions = 1 + 3 * seed, .has_files = encoding == Encoding::gcov_3, .has_copies = true});
    Profile written = program.run(random);
    std::map<Symbol, const Symbol*> ours = {{{}, nullptr}};
    for (Function& function : written.functions) {
      for_each_symbol(function, [&](const Symbol* symbol) { ours[*symbol] = symbol; });
    }
    const std::string bytes = encode(written, encoding);

    Records records;
    gcov::read(bytes, {}, records);
    std::vector<const Symbol*> symbols;
    symbols.reserve(records.symbols.size());
    for (const Symbol& symbol : records.symbols) symbols.push_back(ours.at(symbol));
    FunctionSums sums;
    sums.add(records, symbols, 1);
    Profile read{.functions = sums.take()};
    combine_functions(read);
    combine_functions(written);
    CHECK(records.encoding == encoding);
    CHECK(read.functions == written.functions);
  }
}

TEST_CASE("a fault in an AutoFDO profile is given with its offset") {
  const Function function{{.symbol = &f, .counts = {{}, {.symbol = &f, .kind = Kind::target}}}};
  const std::string good = encode({.functions = {function}}, Encoding::gcov_2);
  const auto with = [&](size_t offset, char byte) { return std::string(good).replace(offset, 1, 1, byte); };
  CHECK(fault_in(good) == "no error");
  CHECK(fault_in(with(4, 4)) == "offset 0x4: unsupported AutoFDO version 4");
  CHECK(fault_in(with(0x22, 'x')) == "offset 0x1d: a name does not end where its length says");
  CHECK(fault_in(with(0x26, 0)) == Has("offset 0x23: the functions should start here"));
  CHECK(fault_in(with(0x37, 2)) == "offset 0x37: name index 2 is out of range: there are 2 names");
  CHECK(fault_in(with(0x37, 0)) == Has("offset 0x37: name index 0 is the empty name"));
  CHECK(fault_in(with(0x53, 6)) == "offset 0x53: a call target has type 6, but only type 7 is defined");
  CHECK(fault_in(with(0x5b, 1)) == Has("offset 0x57: name index 4294967297 is out of range"));
  CHECK(fault_in(with(0x6f, 1)) == Has("offset 0x6f: the profile groups 1 modules"));
  CHECK(fault_in(good + good) == Has("bytes follow the end"));
  CHECK(fault_in(good.substr(0, 0x50)) == Has("offset 0x43: truncated file"));
}

TEST_CASE("inlining is read to the limit and no deeper") {
  CHECK(merge_files({nested(Limits().nesting)}).output == nested(Limits().nesting));
  CHECK(fault_in(nested(Limits().nesting + 1)) == Has("nested more than 1000 deep"));
  MergeOptions options;
  options.limits.nesting = Limits::max_nesting;
  options.of<sample::Options>().scales_discriminators = true;
  options.of<sample::Options>().emit.wants_listing = true;
  CHECK(merge_files({nested(Limits::max_nesting), nested(Limits::max_nesting)}, options).report.succeeded);
}

TEST_CASE("a file index just past the files is refused") {
  const Symbol local{"local", "a.c"};
  std::string bytes = encode({.functions = {{{.symbol = &local, .counts = {{}}}}}}, Encoding::gcov_3);
  CHECK(fault_in(bytes) == "no error");
  store<u32>(&bytes.at(bytes.find("local") + sizeof("local")), 2);
  CHECK(fault_in(bytes) == Has("file index 2 is out of range: there are 2 files"));
}

}  // namespace
}  // namespace profuse::testing
