#include "stages/sample/emit.h"

#include "tests/support/check.h"
#include "tests/support/sample_builder.h"

namespace profuse::testing {
namespace {

using namespace sample;

TEST_CASE("a location that GCC's encodings cannot hold is dropped and counted") {
  const Symbol f{"f"};
  const auto at = [](u32 line, u32 discriminator) {
    return Count{.location = location_at(line, discriminator)};
  };
  Merged merged;
  merged.functions.push_back({{.symbol = &f,
                               .counts = {at(1, 0x10000), at(65535, 0), at(65536, 0)},
                               .callees = {{.call_site = location_at(70000, 0), .symbol = &f}}}});
  SymbolPool pool;
  Diagnostics diagnostics;
  const Artefact artefact = emit(merged, {.encoding = Encoding::gcov_2}, pool, diagnostics);
  CHECK(joined(std::get<Pieces>(artefact.content)) ==
        encode({.functions = {{{.symbol = &f, .counts = {at(65535, 0)}}}}}, Encoding::gcov_2));
  CHECK(all_said(diagnostics.groups()) == Has("no line above 65535: dropped 2 locations"));
  CHECK(all_said(diagnostics.groups()) == Has("no discriminator above 65535: dropped 1 location"));
}

TEST_CASE("nesting takes each callee's calls from its call site, and drops a site that has none left") {
  MergeOptions options = writing(sample::Encoding::text);
  options.of<sample::Options>().emit.nesting = sample::Nesting::nested;
  CHECK(
      merge_files(
          {std::string("[main]:20:1\n 1: 9 f:4 g:3\n 2: 5 f:5 h:1\n 3: 6\n[main:1 @ f]:4:4\n 1: 4\n[main:1 @ "
                       "g]:3:3\n 1: 3\n"
                       "[main:2 @ f]:7:5\n 1: 7\n")},
          options)
          .output == "main:22:1\n 1: 2\n 3: 6\n 1: f:4\n  1: 4\n 1: g:3\n  1: 3\n 2: f:7\n  1: 7\n");
}

}  // namespace
}  // namespace profuse::testing
