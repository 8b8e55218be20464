#include "tests/support/sample_builder.h"

#include "formats/sample/gcov.h"
#include "formats/sample/text.h"
#include "stages/sample/emit/edits.h"
#include "stages/sample/merge/tree.h"
#include "tests/support/files.h"

namespace profuse::testing {
namespace {

using namespace sample;

u64 random_count(Random& random) { return random() % 4 == 0 ? 0 : random() % (u64{4} << random() % 16); }

Body sample_of(const Body& whole, Random& random) {
  Body body{.call_site = whole.call_site,
            .symbol = whole.symbol,
            .checksum = whole.checksum,
            .attributes = whole.attributes};
  bool is_reached = false;
  for (Count count : whole.counts) {
    const bool is_sampled = random() % 8 != 0;
    if (count.kind == Kind::position) is_reached = is_sampled;
    if (!is_reached || !is_sampled) continue;
    count.sum = {random_count(random)};
    if (count.kind == Kind::position) body.total.add(count.sum);
    body.counts.push_back(count);
  }
  for (const Body& callee : whole.callees) {
    Body part = sample_of(callee, random);
    if (random() % 8 == 0 || part.counts.empty()) continue;
    body.total.add(part.total);
    body.callees.push_back(std::move(part));
  }
  return body;
}

}  // namespace

SampledProgram::SampledProgram(ProgramShape shape) : shape_(std::move(shape)) {
  while (shape_.names.size() < shape_.functions) {
    const size_t number = shape_.names.size();
    shape_.names.push_back(fmt::format("_ZN7example8FunctionILi{}EE3runEv", number));
  }
  constexpr std::array<std::string_view, 3> files = {"src/a.cc", "src/b.cc", ""};
  for (size_t i = 0; i < shape_.functions; ++i) {
    symbols_.push_back(shape_.has_files ? Symbol{shape_.names[i - i % 2], files.at(i % 3)}
                                        : Symbol{shape_.names[i]});
  }
  Random random(shape_.functions);
  for (const Symbol& symbol : symbols_) combine(bodies_.emplace_back(invent_body(random, symbol, 0)));
}

Body SampledProgram::invent_body(Random& random, const Symbol& symbol, size_t depth) const {
  const auto any_symbol = [&]() -> const Symbol& { return symbols_[random() % symbols_.size()]; };
  const auto any_location = [&] {
    const u64 line = random() % (shape_.has_copies ? 6 : 60);
    const u64 base = random() % 4 == 0 ? random() % 3 : 0;
    const u64 copy = shape_.has_copies ? random() % 3 << 9U : 0;
    return location_at(static_cast<u32>(line), static_cast<u32>(base | copy | (copy & random()) << 5U));
  };
  Body body{.symbol = &symbol};
  if ((shape_.traits & trait::probes) != 0) body.checksum = md5_hash(symbol.name);
  if ((shape_.traits & trait::contexts) != 0) body.attributes = random() % 2;
  for (u64 positions = 1 + random() % (depth == 0 ? 28 : 6); positions > 0; --positions) {
    const Location location = any_location();
    body.counts.push_back({.location = location});
    for (u64 targets = random() % 6 == 0 ? 1 + random() % 3 : 0; targets > 0; --targets) {
      body.counts.push_back({.location = location, .symbol = &any_symbol(), .kind = Kind::target});
      if (shape_.has_vtables)
        body.counts.push_back({.location = location, .symbol = &any_symbol(), .kind = Kind::vtable});
    }
  }
  if (depth == 3 || (shape_.traits & trait::contexts) != 0) return body;
  for (u64 callees = random() % (depth == 0 ? 4 : 2); callees > 0; --callees) {
    body.callees.push_back(invent_body(random, any_symbol(), depth + 1));
    body.callees.back().call_site = any_location();
  }
  return body;
}

Profile SampledProgram::run(Random& random) const {
  Profile profile{.functions = {}, .traits = shape_.traits};
  size_t wanted = (2 * bodies_.size() + 2) / 3;
  for (size_t i = 0; i < bodies_.size(); ++i) {
    if (random() % (bodies_.size() - i) >= wanted) continue;
    --wanted;
    Function& function = profile.functions.emplace_back(Function{sample_of(bodies_[i], random)});
    function.head = {random_count(random)};
    function.timestamp = shape_.has_files ? random_count(random) : 0;
    for (size_t caller = i; (shape_.traits & trait::contexts) != 0 && caller > 0 && random() % 4 != 0;) {
      caller /= 3;
      function.callers.insert(function.callers.begin(),
                              {&symbols_[caller], bodies_[caller].counts.front().location});
    }
  }
  return profile;
}

std::string SampledProgram::file(Random& random, Encoding encoding) const {
  return encode(run(random), encoding);
}

std::string encode(Profile profile, Encoding encoding, binary::Layout layout) {
  put_in_order(profile, encoding);
  if (is_gcov(encoding)) return joined(gcov::write(profile, encoding, serial_for));
  if (encoding == Encoding::text) return joined(text::write(profile, serial_for));
  const Summary summary = summarise(profile, serial_for);
  return joined(encoding == Encoding::raw_binary
                    ? binary::write_raw(profile, summary, serial_for)
                    : binary::write_extended(profile, summary, layout, serial_for));
}

}  // namespace profuse::testing
