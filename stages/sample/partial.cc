#include "stages/sample/partial.h"

#include "formats/partial/codec.h"
#include "formats/sample/symbol_table.h"
#include "stages/sample/emit/edits.h"
#include "stages/sample/merge/tree.h"

namespace profuse::partial {

template <>
struct Members<sample::Symbol> {
  static auto of(auto& symbol) { return std::tie(symbol.name, symbol.file, symbol.hash); }
};
template <>
struct Members<sample::Sum> {
  static auto of(auto& sum) { return std::tie(sum.value, sum.has_wrapped); }
};
template <>
struct Members<sample::Extras::Bucket> {
  static auto of(auto& bucket) { return std::tie(bucket.counters, bucket.least); }
};
template <>
struct Members<sample::Extras> {
  static auto of(auto& extras) {
    return std::tie(extras.traits, extras.has_plain_discriminators, extras.scaled_locations,
                    extras.symbol_list, extras.working_sets, extras.buckets);
  }
};

}  // namespace profuse::partial

namespace profuse::sample {
namespace {

constexpr std::string_view magic{"\0sample", 7};

std::string write_flat_marks(std::span<const Function> functions) {
  std::vector<u64> marked;
  for (size_t i = 0; i < functions.size(); ++i) {
    if (functions[i].is_flat) marked.push_back(i);
  }
  partial::Encoder out;
  if (!marked.empty()) out(marked);
  return out.take();
}

void read_flat_marks(partial::Decoder& in, std::span<Function> functions) {
  if (in.reader().empty()) return;
  for (const u64 index : in.read<std::vector<u64>>()) {
    in.require(index < functions.size(), "a mark for no function");
    functions[index].is_flat = true;
  }
}

void write_body(partial::Encoder& out, const Body& body, const SymbolTable& table) {
  out(body.call_site, table.index_of(body.symbol), body.checksum, body.attributes, body.total,
      body.counts.size());
  for (const Count& count : body.counts) {
    out(count.location, count.kind);
    if (count.kind != Kind::position) out(table.index_of(count.symbol));
    out(count.sum);
  }
  out(body.callees.size());
  for (const Body& callee : body.callees) write_body(out, callee, table);
}

struct PayloadReader {
  const Symbol* symbol() {
    const auto index = in.read<u64>();
    in.require(index < symbols.size() && symbols[index]->name.empty() == symbols[index]->is_hashed(),
               "a bad symbol");
    return symbols[index];
  }

  void read_body(Body& body, u64 depth) {
    limits->check_nesting(depth, in.reader().place());
    in(body.call_site);
    body.symbol = symbol();
    in(body.checksum, body.attributes, body.total);
    for (auto counts = in.read<u64>(); counts > 0; --counts) {
      Count count;
      in(count.location, count.kind);
      const bool has_position = !body.counts.empty() && body.counts.back().location == count.location &&
                                body.counts.back().kind != Kind::vtable;
      in.require(count.kind < Kind::body && (count.kind != Kind::target || has_position),
                 "a count of the wrong kind");
      if (count.kind != Kind::position) count.symbol = symbol();
      in(count.sum);
      body.counts.push_back(count);
    }
    for (auto callees = in.read<u64>(); callees > 0; --callees)
      read_body(body.callees.emplace_back(), depth + 1);
  }

  Function read_function() {
    Function function;
    const auto callers = in.read<u64>();
    limits->check_nesting(callers, in.reader().place());
    for (u64 i = 0; i < callers; ++i) function.callers.push_back({symbol(), in.read<Location>()});
    in(function.head, function.timestamp);
    read_body(function, 0);
    in.require(function.call_site == 0, "a function with a call site");
    return function;
  }

  partial::Decoder in;
  const Limits* limits;
  std::vector<const Symbol*> symbols{};
};

}  // namespace

bool looks_like_payload(std::string_view bytes) { return bytes.starts_with(magic); }

u32 payload_version(const Merged& merged) {
  return std::ranges::any_of(merged.functions, &Function::is_flat) ? 2 : 1;
}

Pieces write_payload(Merged merged) {
  Profile profile{.functions = std::move(merged.functions)};
  put_in_order(profile, Encoding::gcov_3);
  const SymbolTable table(profile, parallel_for);
  partial::Encoder head;
  head.bytes(magic);
  head(merged.extras.encodings.size());
  for (const auto& [encoding, input] : merged.extras.encodings) head(encoding);
  head(merged.extras, table.symbols().size());
  for (const Symbol* symbol : table.symbols()) head(*symbol);
  head(profile.functions.size());
  Pieces pieces = {head.take()};
  append(pieces,
         map_batches(std::span(profile.functions), parallel_for, [&](std::span<const Function> batch) {
           partial::Encoder out;
           for (const Function& function : batch) {
             out(function.callers.size());
             for (const Caller& caller : function.callers)
               out(table.index_of(caller.symbol), caller.call_site);
             out(function.head, function.timestamp);
             write_body(out, function, table);
           }
           return out.take();
         }));
  pieces.back() += write_flat_marks(profile.functions);
  return pieces;
}

Merged read_payload(std::string_view bytes, const Limits& limits, SymbolPool& pool) {
  PayloadReader reader{partial::Decoder(bytes.substr(magic.size())), &limits};
  partial::Decoder& in = reader.in;
  Merged merged;
  for (const Encoding encoding : in.read<std::vector<Encoding>>()) {
    in.require(encoding <= Encoding::extbinary, "an unknown encoding");
    merged.extras.encodings.emplace(encoding, no_input);
  }
  in(merged.extras);
  reader.symbols = pool.intern(in.read<std::vector<Symbol>>());
  for (auto functions = in.read<u64>(); functions > 0; --functions)
    merged.functions.push_back(reader.read_function());
  read_flat_marks(in, merged.functions);
  in.require(in.reader().empty(), "its end");
  return merged;
}

}  // namespace profuse::sample
