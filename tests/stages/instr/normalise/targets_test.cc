#include "tests/support/check.h"
#include "tests/support/instr_stages.h"

namespace profuse::testing {
namespace {

using namespace instr;

ImageSpec image_a() {
  return {.functions = {
              {.name = "foo", .address = 0x1000, .calls = {{{0x2000, 7}}}, .vtables = {{{0x3008, 9}}}}}};
}

ImageSpec image_b(const char* function = "bar", const char* vtable = "_ZTV1A") {
  return {.functions = {{.name = function, .address = 0x2000}}, .vtables = {{vtable, 0x3000, 0x10}}};
}

TEST_CASE("a target in another image of the file keeps its name") {
  const std::string a = raw_image(image_a());
  const std::string b = raw_image(image_b());
  for (const std::string& file : {a + b, b + a, a + std::string(13, '\0') + b}) {
    const InstrMerge merge({file});
    CHECK(values_at(merge["foo"], indirect_call) == Values{{md5_hash("bar"), 7}});
    CHECK(values_at(merge["foo"], vtable) == Values{{md5_hash("_ZTV1A"), 9}});
  }
}

TEST_CASE("a value block's total size is checked before the next image is sought") {
  ImageSpec sections_only = image_a();
  sections_only.has_value_data = false;
  const size_t block = raw_image(sections_only).size();
  for (const u32 size : {0U, 1U, 7U, 12U, 0xfffffff8U}) {
    std::string file = raw_image(image_a()) + raw_image(image_b());
    store<u32>(&file[block], size);
    const std::string error = error_of([&] { const InstrMerge merge({file}); });
    CHECK(error == Has(fmt::format("offset {:#x}: ", block)));
    CHECK(error == Has("invalid total size for value profile data"));
  }
}

TEST_CASE("targets are never sought in another file") {
  const InstrMerge merge({raw_image(image_a()), raw_image(image_b())});
  CHECK(values_at(merge["foo"], indirect_call) == Values{{0, 7}});
  CHECK(values_at(merge["foo"], vtable) == Values{{0, 9}});
}

TEST_CASE("the record's own image comes first") {
  ImageSpec own = image_a();
  own.functions.push_back({.name = "mine", .address = 0x2000});
  own.vtables = {{"_ZTV4Mine", 0x3000, 0x10}};
  const InstrMerge merge({raw_image(image_b()) + raw_image(own)});
  CHECK(values_at(merge["foo"], indirect_call) == Values{{md5_hash("mine"), 7}});
  CHECK(values_at(merge["foo"], vtable) == Values{{md5_hash("_ZTV4Mine"), 9}});
}

TEST_CASE("other images count only if they agree") {
  const std::string both = raw_image(image_a()) + raw_image(image_b());
  const InstrMerge agreeing({both + raw_image(image_b())});
  CHECK(values_at(agreeing["foo"], indirect_call) == Values{{md5_hash("bar"), 7}});
  const InstrMerge differing({both + raw_image(image_b("baz", "_ZTV1B"))});
  CHECK(values_at(differing["foo"], indirect_call) == Values{{0, 7}});
  CHECK(values_at(differing["foo"], vtable) == Values{{0, 9}});
}

TEST_CASE("a call must hit a function's first byte, and a vtable ends where its size says") {
  ImageSpec image = image_b();
  image.functions[0].calls = {{{0x1fff, 1}, {0x2001, 2}, {0, 4}}};
  image.functions[0].vtables = {{{0x2fff, 1}, {0x3000, 20}, {0x300f, 40}, {0x3010, 8}}};
  image.functions.push_back({.name = "no address"});
  const InstrMerge merge({raw_image(image)});
  CHECK(values_at(merge["bar"], indirect_call) == Values{{0, 7}});
  CHECK(values_at(merge["bar"], vtable) == Values{{md5_hash("_ZTV1A"), 60}, {0, 9}});
}

TEST_CASE("a function that did not move with its image is found where it is") {
  const auto run = [](u64 slide, u64 interposed, Values calls) {
    return raw_image(
        {.functions = {{.name = "caller", .address = 0x1000 + slide, .calls = {std::move(calls)}},
                       {.name = "interposed", .address = interposed}},
         .base = 0x400000 + slide});
  };
  const std::string first = run(0, 0x2000, {{0x2000, 1}});
  const std::string second = run(0x10000, 0x77000, {{0x77000, 100}, {0x12000, 10}, {0x11000, 5}});
  const Values expected = {{md5_hash("interposed"), 101}, {0, 10}, {md5_hash("caller"), 5}};
  CHECK(values_at(InstrMerge({first, second})["caller"], indirect_call) == expected);
  CHECK(values_at(InstrMerge({second, first})["caller"], indirect_call) == expected);
}

TEST_CASE("of functions folded into one address, the smallest name hash stands for all") {
  ImageSpec image{.functions = {{.name = "a", .address = 0x1000, .calls = {{{0x1000, 3}}}},
                                {.name = "b", .address = 0x1000}}};
  const Values expected = {{std::min(md5_hash("a"), md5_hash("b")), 3}};
  CHECK(values_at(InstrMerge({raw_image(image)})["a"], indirect_call) == expected);
  std::swap(image.functions[0], image.functions[1]);
  CHECK(values_at(InstrMerge({raw_image(image)})["a"], indirect_call) == expected);
}

}  // namespace
}  // namespace profuse::testing
