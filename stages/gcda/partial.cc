#include "stages/gcda/partial.h"

#include "formats/partial/codec.h"
#include "stages/gcda/decode.h"

namespace profuse::partial {

template <>
struct Members<gcda::Function> {
  static auto of(auto& function) {
    return std::tie(function.ident, function.line_checksum, function.cfg_checksum, function.is_placeholder);
  }
};
template <>
struct Members<gcda::Site::Value> {
  static auto of(auto& value) { return std::tie(value.value, value.count); }
};
template <>
struct Members<gcda::Site> {
  static auto of(auto& site) { return std::tie(site.total, site.has_lost_values, site.values); }
};
template <>
struct Members<gcda::Source> {
  static auto of(auto& source) { return std::tie(source.input, source.files, source.bytes); }
};
// This leaves out the records.
template <>
struct Members<gcda::Sum> {
  static auto of(auto& sum) {
    auto& object = sum.object;
    auto& shape = object.shape;
    return std::tie(sum.path, shape.version.word, shape.checksum, shape.kinds, shape.functions, shape.sizes,
                    object.layout, object.is_little_endian, object.stamp, sum.smallest_stamp, object.runs,
                    object.sum_max, sum.is_rounded, sum.sources);
  }
};

}  // namespace profuse::partial

namespace profuse::gcda {
namespace {

constexpr std::string_view payload_magic{"\0gcda", 5};

// Calls visit(record, kind) for each record that has a size.
void for_each_sized(const Shape& shape, const auto& visit) {
  for (size_t record = 0; record < shape.sizes.size(); ++record) {
    if (shape.sizes[record] > 0) visit(record, shape.kinds[record % shape.kinds.size()]);
  }
}

std::string write_sum(Sum sum, bool is_stored) {
  if (is_stored) {
    Source all{.files = 0};
    for (const Source& source : sum.sources) {
      add_to(all.files, source.files);
      add_to(all.bytes, source.bytes);
    }
    sum.sources = {all};
  }
  Object& object = sum.object;
  for (Site& site : object.sites) fold(site);
  partial::Encoder out;
  out(sum);
  for_each_sized(object.shape, [&](size_t record, Kind kind) {
    out(object.starts[record] != Object::absent);
    holds(kind) == Holds::sites ? out(object.sites_of(record)) : out(object.counters_of(record));
  });
  return out.take();
}

void check_shape(const partial::Decoder& in, const Shape& shape) {
  in.require(shape.version.is_well_formed(), "an unknown version of GCC");
  const std::vector<Kind>& kinds = shape.kinds;
  in.require(std::ranges::adjacent_find(kinds, std::greater_equal()) == kinds.end() &&
                 (kinds.empty() || static_cast<u32>(kinds.back()) < shape.version.kinds()),
             "an unknown kind of counter");
  in.require(shape.sizes.size() == shape.functions.size() * kinds.size(), "a wrong number of records");
  u64 counters = 0;
  for_each_sized(shape, [&](size_t record, Kind /*kind*/) {
    counters += shape.sizes[record];
    in.require(shape.functions[record / kinds.size()].is_placeholder == 0, "a placeholder with counters");
  });
  in.require(counters <= max_counters, "too many counters");
}

// Only a record that the output leaves out may be absent, so the output is bounded by the payload.
void read_records(partial::Decoder& in, Object& object) {
  object.starts.assign(object.shape.sizes.size(), Object::absent);
  const bool omits_zeros = object.omits_zeros();
  for_each_sized(object.shape, [&](size_t record, Kind kind) {
    const bool has_sites = holds(kind) == Holds::sites;
    if (!in.read<bool>()) {
      in.require(omits_zeros && !has_sites, "a missing record");
      return;
    }
    in.reader().require(object.shape.sizes[record], 1, "a record");
    object.make_present(record, kind);
    const auto read_all = [&](auto items) { in(items); };
    has_sites ? read_all(object.sites_of(record)) : read_all(object.counters_of(record));
  });
}

}  // namespace

bool looks_like_payload(std::string_view bytes) { return bytes.starts_with(payload_magic); }

Pieces write_payload(Merged merged, bool is_stored) {
  Pieces pieces(1 + merged.size());
  pieces.front() = payload_magic;
  parallel_for(merged.size(), [&](size_t i) { pieces[1 + i] = write_sum(std::move(merged[i]), is_stored); });
  return pieces;
}

Merged read_payload(std::string_view bytes, bool may_have_inputs) {
  Merged merged;
  for (partial::Decoder in(bytes.substr(payload_magic.size())); !in.reader().empty();) {
    Sum& sum = merged.emplace_back();
    in(sum);
    in.require(sum.path == path_in_tree(sum.path), "a path that is not plain");
    in.require(sum.object.layout <= Layout::gcc, "an unknown layout");
    in.require(!sum.sources.empty() &&
                   (may_have_inputs || (sum.sources.size() == 1 && sum.sources[0].input == no_input)),
               "a wrong list of files");
    check_shape(in, sum.object.shape);
    read_records(in, sum.object);
  }
  return merged;
}

}  // namespace profuse::gcda
