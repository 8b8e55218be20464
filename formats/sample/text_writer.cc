#include <fmt/compile.h>

#include <iterator>

#include "formats/sample/text.h"

namespace profuse::sample::text {
namespace {

void write_location(std::string& out, size_t depth, Location location) {
  out.append(depth, ' ');
  fmt::format_to(std::back_inserter(out), FMT_COMPILE("{}"), line_of(location));
  if (discriminator_of(location) != 0) {
    fmt::format_to(std::back_inserter(out), FMT_COMPILE(".{}"), discriminator_of(location));
  }
  out += ": ";
}

void write_named_count(std::string& out, const Symbol& symbol, const Sum& count) {
  out += symbol.name;
  fmt::format_to(std::back_inserter(out), FMT_COMPILE(":{}"), count.value);
}

void write_body(std::string& out, const Body& body, size_t depth) {
  for_each_position(body, [&](const Count& position, std::span<const Count> targets) {
    write_location(out, depth, position.location);
    out += fmt::format_int(position.sum.value).c_str();
    for (const Count& target : targets) write_named_count(out += ' ', *target.symbol, target.sum);
    out += '\n';
  });
  for (const Body& callee : body.callees) {
    write_location(out, depth, callee.call_site);
    write_named_count(out, *callee.symbol, callee.total);
    write_body(out += '\n', callee, depth + 1);
  }
}

}  // namespace

Pieces write(const Profile& profile, ForEach for_each) {
  return map_batches(std::span(profile.functions), for_each, [](std::span<const Function> batch) {
    std::string out;
    for (const Function& function : batch) {
      write_named_count(out, *function.symbol, function.total);
      fmt::format_to(std::back_inserter(out), FMT_COMPILE(":{}\n"), function.head.value);
      write_body(out, function, 1);
    }
    return out;
  });
}

}  // namespace profuse::sample::text
