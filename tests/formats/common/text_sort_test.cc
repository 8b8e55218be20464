#include "formats/common/text_sort.h"

#include "tests/support/check.h"
#include "tests/support/random.h"

namespace profuse::testing {
namespace {

TEST_CASE("texts are sorted as their bytes compare, with NULs, high bytes, prefixes and repeats") {
  using namespace std::string_view_literals;
  Random random(7);
  for (const size_t count : {0, 1, 8, 9, 300, 9000}) {
    std::vector<std::pair<std::string, size_t>> items;
    for (size_t i = 0; i < count; ++i) {
      std::string text(std::array{0, 6, 7, 14, 600}.at(random() % 5), 'x');
      for (size_t more = random() % 10; more > 0; --more) text += "\0x\xff"sv[random() % 3];
      items.emplace_back(text, count - i);
    }
    auto expected = items;
    std::ranges::sort(expected);
    const TextOrder order{[&](u32 i) { return std::string_view(items[i].first); },
                          [&](u32 a, u32 b) { return items[a] < items[b]; }};
    rearrange(items, sorted_by_text(count, order, serial_for));
    CHECK((items == expected));
  }
}

}  // namespace
}  // namespace profuse::testing
