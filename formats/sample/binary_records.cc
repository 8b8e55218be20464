#include "formats/sample/binary_records.h"

#include <limits>

#include "formats/sample/binary.h"

namespace profuse::sample::binary {
namespace {

constexpr size_t no_record = std::numeric_limits<size_t>::max();

Location read_location(Reader& in) {
  const Place place = in.place();
  const u64 line = in.uleb128("a line");
  const u64 discriminator = in.uleb128("a discriminator");
  if ((line | discriminator) >> 32U != 0)
    throw damaged(place, "the location {}.{} is out of range", line, discriminator);
  return location_at(static_cast<u32>(line), static_cast<u32>(discriminator));
}

u64 read_index(Reader& in, size_t count, const char* what) {
  const Place place = in.place();
  const u64 index = in.uleb128("an index");
  if (index >= count)
    throw damaged(place, "{0} index {1} is out of range: there are {2} {0}s", what, index, count);
  return index;
}

}  // namespace

Summary RecordReader::read_summary(Reader& in) {
  Summary summary;
  for (u64* field :
       {&summary.total, &summary.largest, &summary.largest_head, &summary.counts, &summary.functions})
    *field = in.uleb128("the summary");
  const auto next = [&] { return in.uleb128("the summary's cutoffs"); };
  for (u64 left = read_length(in, sizeof(Cutoff), "the summary"); left > 0; --left)
    summary.cutoffs.push_back({static_cast<u32>(next()), next(), next()});
  return summary;
}

void RecordReader::read_names(Reader& in, u64 flags) {
  first_name_ = out_->symbols.size();
  names_ = in.uleb128("the number of names");
  in.require(names_, 1, "the names");
  budget_->take(names_ * sizeof(Symbol));
  for (size_t i = 0; i < names_; ++i) {
    const Place place = in.place();
    if ((flags & (flag::hashed | flag::fixed_length)) != 0) {
      out_->symbols.push_back({.hash = (flags & flag::fixed_length) != 0 ? in.read<u64>("a name's hash")
                                                                         : in.uleb128("a name's hash")});
      continue;
    }
    const std::string_view name = in.bytes(std::min(in.rest().find('\0'), in.rest().size()) + 1, "a name");
    limits_->check_name(name.substr(1), place);
    out_->symbols.push_back(llvm_symbol(name.substr(0, name.size() - 1)));
  }
  has_empty_name_ = std::ranges::count(std::span(out_->symbols).subspan(first_name_), Symbol{}) > 0;
}

u32 RecordReader::read_symbol(Reader& in) const {
  const Place place = in.place();
  const size_t symbol = first_name_ + read_index(in, names_, "name");
  if (has_empty_name_ && out_->symbols[symbol] == Symbol{})
    throw damaged(place, "this refers to an empty name");
  return static_cast<u32>(symbol);
}

void RecordReader::read_contexts(Reader& in) {
  contexts_.clear();
  for (u64 count = read_length(in, sizeof(Context), "the number of contexts"); count > 0; --count) {
    const Place place = in.place();
    const u64 frames = read_length(in, sizeof(Caller), "a context");
    if (frames == 0) throw damaged(place, "a context has no frames");
    limits_->check_nesting(frames - 1, place);
    const auto first = static_cast<u32>(out_->callers.size());
    for (u64 i = 0; i < frames; ++i) {
      const u32 symbol = read_symbol(in);
      out_->callers.emplace_back(symbol, read_location(in));
    }
    contexts_.push_back({out_->callers.back().first, first, static_cast<u32>(frames - 1)});
  }
}

u64 RecordReader::read_functions(Reader& in, bool has_vtables) {
  const size_t before = functions_.size();
  while (!in.empty()) {
    const u64 head = in.uleb128("a head count");
    const u64 index = has_contexts() ? read_index(in, contexts_.size(), "context") : read_symbol(in);
    const Context context = has_contexts() ? contexts_[index] : Context{static_cast<u32>(index)};
    functions_.emplace_back(index, read_body(in, 0, context.symbol, 0, has_vtables));
    BodyHeader& header = out_->header_of(functions_.back().second);
    header.head = head;
    header.first_caller = context.first_caller;
    header.callers = context.callers;
  }
  return functions_.size() - before;
}

size_t RecordReader::read_body(Reader& in, Location call_site, u32 symbol, u64 depth, bool has_vtables) {
  limits_->check_nesting(depth, in.place());
  budget_->take(sizeof(Record) + sizeof(BodyHeader));
  const size_t body = out_->open(call_site, symbol, in.uleb128("a total"));
  for (u64 positions = read_length(in, sizeof(Record), "the number of positions"); positions > 0;
       --positions) {
    const Location location = read_location(in);
    out_->add(location, in.uleb128("a count"), Records::no_symbol, Kind::position);
    read_named_counts(in, location, Kind::target);
  }
  for (u64 callees = in.uleb128("the number of callees"); callees > 0; --callees) {
    const Location location = read_location(in);
    read_body(in, location, read_symbol(in), depth + 1, has_vtables);
  }
  for (u64 locations = has_vtables ? in.uleb128("the vtables") : 0; locations > 0; --locations) {
    read_named_counts(in, read_location(in), Kind::vtable);
  }
  out_->close(body);
  return body;
}

void RecordReader::read_named_counts(Reader& in, Location location, Kind kind) {
  for (u64 count = read_length(in, sizeof(Record), "the number of targets"); count > 0; --count) {
    const u32 symbol = read_symbol(in);
    out_->add(location, in.uleb128("a target's count"), symbol, kind);
  }
}

void RecordReader::index_callees(size_t body) {
  for (size_t i = body + 1; i < out_->header_of(body).end;) {
    if (out_->records[i].kind != Kind::body) {
      ++i;
      continue;
    }
    bodies_[{body, out_->records[i].location, out_->header_of(i).symbol}] = i;
    index_callees(i);
    i = out_->header_of(i).end;
  }
}

void RecordReader::read_metadata(Reader& in, u64 flags) {
  if (in.empty()) return;
  for (const auto& [index, body] : std::exchange(functions_, {})) {
    bodies_[{no_record, 0, index}] = body;
    if (!has_contexts()) index_callees(body);
  }
  while (!in.empty()) {
    const u64 index = has_contexts() ? read_index(in, contexts_.size(), "context") : read_symbol(in);
    read_metadata_of(in, flags, {no_record, 0, index}, 0);
  }
}

// Metadata of a function that the file does not have is skipped, as LLVM does.
void RecordReader::read_metadata_of(Reader& in, u64 flags, const BodyKey& key, u64 depth) {
  limits_->check_nesting(depth, in.place());
  const auto found = bodies_.find(key);
  BodyHeader unused;
  BodyHeader& header = found != bodies_.end() ? out_->header_of(found->second) : unused;
  if ((flags & flag::probes) != 0) header.checksum = in.uleb128("a checksum");
  if ((flags & flag::attributes) != 0) header.attributes = static_cast<u32>(in.uleb128("the attributes"));
  if (has_contexts()) return;
  const size_t body = found != bodies_.end() ? found->second : no_record - 1;
  for (u64 callees = in.uleb128("the number of callees"); callees > 0; --callees) {
    const Location location = read_location(in);
    read_metadata_of(in, flags, {body, location, read_symbol(in)}, depth + 1);
  }
}

}  // namespace profuse::sample::binary
