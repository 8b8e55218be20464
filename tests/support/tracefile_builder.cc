#include "tests/support/tracefile_builder.h"

#include <fmt/ranges.h>

#include "formats/lcov/tag.h"

namespace profuse::testing {
namespace {

std::string random_traced_function(Random& random, size_t number) {
  const bool has_run = number == 0 || random() % 8 == 0;
  const auto count = [&] { return has_run ? random() % 3 * (random() % 1000) : 0; };
  const auto taken = [&] { return has_run ? std::to_string(count()) : "-"; };
  const size_t line = 10 * number + 1;
  std::string text =
      number % 2 == 0
          ? fmt::format("FN:{0},{1},f{0}(int, char)\nFNDA:{2},f{0}(int, char)\n", line, line + 8, count())
          : fmt::format("FNL:{0},{1}\nFNA:{0},{2},_Z1g{0}\n", number, line, count());
  for (size_t i = 0; i < 5; ++i) text += fmt::format("DA:{},{}{}\n", line + i, count(), i == 2 ? ",sum" : "");
  for (const char* branch : {"0,0", "f0,1", "e1,jump to 10, or 9", "U1,jump to 9"})
    text += fmt::format("BRDA:{},{},{}\n", line, branch, taken());
  text += fmt::format("BA:{},{}\n", line + 1, has_run ? 1 + random() % 2 : 0);
  for (const char sense : {'t', 'f'}) text += fmt::format("MCDC:{},2,{},{},1,a, b\n", line, sense, count());
  return text;
}

}  // namespace

std::string random_tracefile(Random& random, size_t sources, size_t functions, std::string_view test_name) {
  std::string text = fmt::format("TN:{}\n", test_name);
  for (size_t source = 0; source < sources; ++source) {
    if (source > 0 && random() % 10 == 0) continue;
    text += fmt::format("SF:src/{0}.c\nVER:v{0}\n", source);
    const size_t count = functions + (random() % 10 == 0 ? 1 : 0);
    for (size_t i = 0; i < count; ++i) text += random_traced_function(random, i);
    text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", 5 * count, random() % 20);
  }
  return text;
}

std::string section_with(std::string records, std::string_view path) {
  std::ranges::replace(records, ';', '\n');
  return fmt::format("SF:{}\n{}\nend_of_record\n", path, records);
}

std::string data_of(std::string_view tracefile) {
  std::vector<std::string_view> lines = split(trim_end(tracefile), "\n");
  std::erase_if(lines, [](std::string_view line) {
    const lcov::Tag tag = lcov::read_tag(line).tag;
    return line == "TN:" || tag == lcov::Tag::summary || tag == lcov::Tag::end;
  });
  return fmt::to_string(fmt::join(lines, ";"));
}

}  // namespace profuse::testing
