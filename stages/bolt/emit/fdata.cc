#include "stages/bolt/decode/fdata.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "formats/common/text.h"
#include "formats/common/text_sort.h"
#include "stages/bolt/emit.h"

namespace profuse::diag {
constexpr Diagnostic bolt_header_order{"bolt-header-order",
                                       "swap the first two lines, or use `profuse merge`"};
}  // namespace profuse::diag

namespace profuse::bolt {
namespace {

using Records = std::span<const FdataRecord>;

constexpr size_t usual_numbers_size = 24;

bool same_start(const FdataRecord& a, const FdataRecord& b) {
  return a.from.name == b.from.name && a.from.type == b.from.type;
}

size_t text_size_of(const FdataRecord& record) {
  return record.from.name->text.size() + record.to.name->text.size() + usual_numbers_size;
}

// The records of one function, or a stretch of them.
struct Stretch {
  Records records;
  size_t text_size = 0;
};

constexpr size_t bytes_in_a_piece = size_t{64} << 10U;

std::vector<Stretch> stretches_of(Records part) {
  std::vector<Stretch> stretches;
  for (const FdataRecord& record : part) {
    if (stretches.empty() || stretches.back().text_size >= bytes_in_a_piece ||
        !same_start(stretches.back().records[0], record))
      stretches.push_back({{&record, 0}});
    Stretch& last = stretches.back();
    last = {{last.records.data(), last.records.size() + 1}, last.text_size + text_size_of(record)};
  }
  return stretches;
}

// The records in the order of their lines, in pieces of about one size.
class Lines {
 public:
  explicit Lines(std::vector<std::vector<FdataRecord>> parts) : parts_(std::move(parts)) {
    std::vector<std::vector<Stretch>> found(parts_.size());
    parallel_for(found.size(), [&](size_t i) { found[i] = stretches_of(parts_[i]); });
    for (std::vector<Stretch>& some : found)
      std::ranges::copy(std::exchange(some, {}), std::back_inserter(stretches_));
    sort();
    for (size_t i = 0, size = bytes_in_a_piece; i < stretches_.size(); size += stretches_[i++].text_size) {
      if (size < bytes_in_a_piece) continue;
      starts_.push_back(i);
      size = 0;
    }
    starts_.push_back(stretches_.size());
  }

  [[nodiscard]] size_t piece_count() const { return starts_.size() - 1; }
  [[nodiscard]] std::span<const Stretch> piece(size_t i) const {
    return std::span(stretches_).subspan(starts_[i], starts_[i + 1] - starts_[i]);
  }

 private:
  // By type and then by name. The stretches of one function keep their order.
  void sort() {
    const auto name_of = [&](u32 i) { return stretches_[i].records[0].from.name->text; };
    const TextOrder order{name_of,
                          [&](u32 a, u32 b) { return std::pair(name_of(a), a) < std::pair(name_of(b), b); }};
    constexpr size_t location_types = 256;
    const Grouping by_type(stretches_.size(), location_types,
                           [&](size_t i) { return stretches_[i].records[0].from.type; });
    std::vector<u32> places;
    for (size_t type = 0; type < location_types; ++type) {
      places.insert(places.end(), by_type[type].begin(), by_type[type].end());
      sort_by_text(std::span(places).last(by_type[type].size()), order, parallel_for);
    }
    rearrange(stretches_, std::move(places));
  }

  std::vector<std::vector<FdataRecord>> parts_;
  std::vector<Stretch> stretches_;
  std::vector<size_t> starts_;
};

std::string write_lines(std::span<const Stretch> stretches, Mode mode) {
  size_t size = 0;
  for (const Stretch& stretch : stretches) size += stretch.text_size;
  std::string out;
  out.reserve(size);
  for (const Stretch& stretch : stretches) {
    for (const auto& [from, to, counts] : stretch.records) {
      write_fdata_line(out, {from.name->text, from.offset, from.type}, {to.name->text, to.offset, to.type},
                       counts, mode);
    }
  }
  return out;
}

std::string all_events(const std::set<std::string>& headers) {
  std::set<std::string_view> events;
  for (const std::string& header : headers) {
    for (const std::string_view event : split(header, " ")) events.insert(event);
  }
  events.erase("");
  return fmt::to_string(fmt::join(events, " "));
}

}  // namespace

Artefact emit_fdata(MergedFdata merged, const EmitOptions& options, Diagnostics& diagnostics) {
  const std::set<std::string>& events = merged.headers.events;
  FdataHeader header{merged.headers.mode, merged.headers.is_bolted};
  if (options.joins_events && events.size() > 1) {
    header.events = all_events(events);
    diagnostics.warn(Message(diag::bolt_headers_differ,
                             "the inputs have different sampled events; all are written: {}", header.events));
  } else {
    header.events = choose_one(events, "sampled events", diagnostics);
  }
  if (options.bolted_header_first && header.is_bolted && header.mode != Mode::branches) {
    diagnostics.warn(
        Message(diag::bolt_header_order,
                "boltedcollection is written before no_lbr, as merge-fdata does, but llvm-bolt reads only "
                "the other order"));
  }
  if (options.ranking != Ranking::none || options.withhold_yaml) {
    diagnostics.warn(
        Message(diag::option_ignored, "-q and -print are for YAML profiles; fdata is written as usual"));
  }

  parallel_for(merged.parts.size(), [&](size_t i) {
    for (auto& [from, to, counts] : merged.parts[i]) {
      if (std::max(counts.count, counts.mispredicted) <= largest_count) continue;
      cap(counts.count, from.name->text, diagnostics);
      cap(counts.mispredicted, from.name->text, diagnostics);
    }
  });
  const auto lines = std::make_shared<const Lines>(std::move(merged.parts));
  std::string first;
  write_fdata_header(first, header, options.bolted_header_first);
  const auto make = [lines, first, mode = header.mode](size_t piece) {
    return piece == 0 ? first : write_lines(lines->piece(piece - 1), mode);
  };
  return {.content = LazyPieces{1 + lines->piece_count(), make}, .format = fdata_format, .is_text = true};
}

}  // namespace profuse::bolt
