#include <iterator>

#include <fmt/compile.h>

#include "formats/sample/text.h"

namespace profuse::sample::text {
namespace {

void start_line(std::string& out, size_t depth, Location location) {
  out.append(depth, ' ');
  write_location(out, location);
  out += ": ";
}

void write_named_count(std::string& out, const Symbol& symbol, const Sum& count) {
  if (symbol.is_hashed()) out += spell(symbol);
  out += symbol.name;
  fmt::format_to(std::back_inserter(out), FMT_COMPILE(":{}"), count.value);
}

void write_vtables(std::string& out, size_t depth, std::span<const Count> vtables) {
  if (vtables.empty()) return;
  start_line(out, depth, vtables.front().location);
  out += "vtables ";
  for (const Count& vtable : vtables) {
    write_named_count(out, *vtable.symbol, vtable.sum);
    out += ' ';
  }
  out += '\n';
}

void write_body(std::string& out, const Body& body, size_t depth, u32 traits) {
  // A location's vtables are written after its position or, if it has none, after its callees.
  const auto has_callee = [&](Location location) {
    return std::ranges::binary_search(body.callees, location, {}, &Body::call_site);
  };
  std::vector<std::span<const Count>> after_callees;
  for_each_site(body, [&](const Site& site) {
    if (site.position != nullptr) {
      start_line(out, depth, site.position->location);
      out += fmt::format_int(site.position->sum.value).c_str();
      for (const Count& target : site.targets) write_named_count(out += ' ', *target.symbol, target.sum);
      out += '\n';
    } else if (has_callee(site.vtables.front().location)) {
      after_callees.push_back(site.vtables);
      return;
    }
    write_vtables(out, depth, site.vtables);
  });
  auto waiting = after_callees.begin();
  for (const Body& callee : body.callees) {
    start_line(out, depth, callee.call_site);
    write_named_count(out, *callee.symbol, callee.total);
    write_body(out += '\n', callee, depth + 1, traits);
    const bool is_last_here = &callee == &body.callees.back() || (&callee + 1)->call_site != callee.call_site;
    if (is_last_here && waiting != after_callees.end() && waiting->front().location == callee.call_site)
      write_vtables(out, depth, *waiting++);
  }
  if ((traits & trait::probes) != 0)
    out.append(depth, ' ') += fmt::format("!CFGChecksum: {}\n", body.checksum);
  if (body.attributes != 0) out.append(depth, ' ') += fmt::format("!Attributes: {}\n", body.attributes);
}

}  // namespace

void write_location(std::string& out, Location location) {
  fmt::format_to(std::back_inserter(out), FMT_COMPILE("{}"), line_of(location));
  if (discriminator_of(location) != 0)
    fmt::format_to(std::back_inserter(out), FMT_COMPILE(".{}"), discriminator_of(location));
}

std::string spell(const Symbol& symbol) {
  return symbol.is_hashed() ? std::to_string(symbol.hash) : std::string(symbol.name);
}

std::string spell_context(const Function& function) {
  std::string text;
  for (const Caller& caller : function.callers) {
    write_location((text += spell(*caller.symbol)) += ':', caller.call_site);
    text += " @ ";
  }
  return text + spell(*function.symbol);
}

void write_function(std::string& out, const Function& function, u32 traits) {
  out += (traits & trait::contexts) != 0 ? fmt::format("[{}]", spell_context(function))
                                         : spell(*function.symbol);
  fmt::format_to(std::back_inserter(out), FMT_COMPILE(":{}:{}\n"), function.total.value, function.head.value);
  write_body(out, function, 1, traits);
  if (function.is_flat) out += " !Flat\n";
}

Pieces write(const Profile& profile, ForEach for_each) {
  Pieces pieces = map_batches(std::span(profile.functions), for_each, [&](std::span<const Function> batch) {
    std::string out;
    for (const Function& function : batch) write_function(out, function, profile.traits);
    return out;
  });
  if (pieces.empty()) pieces.emplace_back();
  return pieces;
}

}  // namespace profuse::sample::text
