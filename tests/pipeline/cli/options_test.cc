#include "pipeline/cli/option_parser.h"
#include "tests/support/check.h"

namespace profuse::testing {
namespace {

using cli::Arguments;

struct Parsed {
  explicit Parsed(const Arguments& arguments) {
    cli::OptionParser table;
    OptionGroup group = table.group("Options", ActsOn::job);
    group.flag("sparse", sparse, "");
    group.value("output,o", "FILE", [&](const std::string& text) { output = text; }, "");
    group.value(
        "num-threads,j", "N", [&](const std::string& text) { threads = parse_in_range(text, 0, 99); }, "");
    group.repeatable("input-files,f", "LIST", [&](const std::string& text) { lists.push_back(text); }, "");
    others = table.parse(arguments);
  }

  bool sparse = false;
  std::string output;
  u64 threads = 0;
  Arguments lists;
  Arguments others;
};

std::string refusal(const Arguments& arguments) {
  try {
    const Parsed parsed(arguments);
  } catch (const Error& error) {
    return error.message().cause + "; " + std::string(error.message().diagnostic.hint);
  }
  return "accepted";
}

cli::Arguments expanded(const cli::Arguments& arguments) {
  std::vector<std::string> files_read;
  return cli::expand_response_files(arguments, files_read);
}

TEST_CASE("one dash or two, an equals sign or a space") {
  for (const Arguments& arguments :
       {Arguments{"-o", "x"}, Arguments{"-o=x"}, Arguments{"--o=x"}, Arguments{"-output=x"},
        Arguments{"--output", "x"}, Arguments{"-o", "y", "-output", "x"}}) {
    CHECK(Parsed(arguments).output == "x");
  }
}

TEST_CASE("a flag takes a value only after an equals sign") {
  const Parsed bare({"a", "-sparse", "false"});
  CHECK(bare.sparse);
  CHECK(bare.others == Arguments{"a", "false"});
  CHECK(Parsed({"-sparse=true"}).sparse);
  CHECK_FALSE(Parsed({"--sparse", "-sparse=false"}).sparse);
  CHECK(refusal({"-sparse=maybe"}) == Has("--sparse: 'maybe' is neither true nor false"));
}

TEST_CASE("values, a lone dash and whatever follows two dashes are left alone") {
  const Parsed parsed({"-f", "-", "-", "-f=b", "-o", "-sparse", "--", "-j"});
  CHECK(parsed.lists == Arguments{"-", "b"});
  CHECK(parsed.output == "-sparse");
  CHECK(parsed.others == Arguments{"-", "-j"});
}

TEST_CASE("a mistake is refused, never misread") {
  CHECK(refusal({"-outptu=x"}) == Has("unknown option '-outptu=x'; did you mean '--output'?"));
  CHECK(refusal({"--spa"}) == Has("did you mean '--sparse'?"));
  CHECK(refusal({"-fx"}) == Has("did you mean '-f x'?"));
  CHECK(refusal({"-j", "-1"}) == Has("'-1' is not a whole number from 0 to 99"));
  CHECK(refusal({"-o"}) == Has("-o needs a value"));
  CHECK(refusal({"-o", "--sparse"}) == Has("-o needs a value"));
  CHECK(refusal({"---o"}) == Has("unknown option"));
}

TEST_CASE("the number of threads may be joined to -j") {
  CHECK(Parsed({"-j8"}).threads == 8);
  CHECK(Parsed({"-o", "-j8"}).output == "-j8");
  CHECK(refusal({"-j8x"}) == Has("unknown option"));
}

TEST_CASE("options apply in the order given, and a repeated one where it last stands") {
  std::string applied;
  cli::OptionParser table;
  OptionGroup group = table.group("Options", ActsOn::job);
  for (const char* name : {"first", "second"})
    group.value(name, "X", [&](const std::string& text) { applied += text; }, "");
  group.repeatable("many", "X", [&](const std::string& text) { applied += text; }, "");
  std::ignore = table.parse({"--first=x", "--many=a", "--second=b", "--many=c", "--first=d"});
  CHECK(applied == "abcd");
}

TEST_CASE("sizes take binary suffixes") {
  CHECK(parse_size("4096") == 4096);
  CHECK(parse_size("512M") == u64{512} << 20U);
  CHECK(parse_size("2gib") == u64{2} << 30U);
  for (const char* text : {"0", "M", "1.5G", "-1", "3X"})
    CHECK(error_of([&] { parse_size(text); }) == Has("not a size"));
}

TEST_CASE("response files nest, and honour quotes and backslashes") {
  const Scratch scratch;
  const std::string inner = scratch.write("inner", "'single quoted' \"\" a\\ b");
  const std::string outer = scratch.write("outer", "\xef\xbb\xbf-o \"x y\"z\r\n@" + inner + "\r\n");
  CHECK(expanded({"merge", "@" + outer, "@missing"}) ==
        Arguments{"merge", "-o", "x yz", "single quoted", "", "a b", "@missing"});
}

TEST_CASE("a response file that includes itself or leaves a quote open is refused") {
  const Scratch scratch;
  const std::string loop = scratch.write("loop", "@" + scratch.path("loop"));
  CHECK(error_of([&] { expanded({"@" + loop}); }) == Has("includes itself"));
  CHECK(error_of([&] { expanded({"@" + scratch.write("open", "it's")}); }) == Has("never closed"));
}

}  // namespace
}  // namespace profuse::testing
