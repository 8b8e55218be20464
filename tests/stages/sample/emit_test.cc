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

}  // namespace
}  // namespace profuse::testing
