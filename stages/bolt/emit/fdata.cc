#include "stages/bolt/decode/fdata.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "formats/common/text.h"
#include "stages/bolt/emit.h"
#include "stages/common/parallel_sort.h"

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

// The records in the order of their lines, in pieces of whole functions.
class Lines {
 public:
  explicit Lines(std::vector<std::vector<FdataRecord>> parts) : parts_(std::move(parts)) {
    // The names are copied, so that a comparison does not have to reach them through the records.
    std::vector<std::tuple<u8, std::string_view, Records>> keyed;
    for (const Records part : parts_)
      for_each_run(part, same_start,
                   [&](Records run) { keyed.emplace_back(run[0].from.type, run[0].from.name->text, run); });
    parallel_sort(keyed, [](const auto& a, const auto& b) {
      return std::tie(std::get<0>(a), std::get<1>(a)) < std::tie(std::get<0>(b), std::get<1>(b));
    });
    constexpr size_t bytes_in_a_piece = size_t{64} << 10U;
    functions_.reserve(keyed.size());
    for (size_t size = bytes_in_a_piece; const auto& [type, name, records] : keyed) {
      if (size >= bytes_in_a_piece) {
        starts_.push_back(functions_.size());
        size = 0;
      }
      functions_.push_back(records);
      size += records.size() * (2 * name.size() + usual_numbers_size);
    }
    starts_.push_back(functions_.size());
  }

  [[nodiscard]] size_t piece_count() const { return starts_.size() - 1; }
  [[nodiscard]] std::span<const Records> piece(size_t i) const {
    return std::span(functions_).subspan(starts_[i], starts_[i + 1] - starts_[i]);
  }

 private:
  std::vector<std::vector<FdataRecord>> parts_;
  std::vector<Records> functions_;
  std::vector<size_t> starts_;
};

std::string write_lines(std::span<const Records> functions, Mode mode) {
  size_t size = 0;
  for (const Records records : functions) {
    for (const auto& [from, to, counts] : records)
      size += from.name->text.size() + to.name->text.size() + usual_numbers_size;
  }
  std::string out;
  out.reserve(size);
  for (const Records records : functions) {
    for (const auto& [from, to, counts] : records) {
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
