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

bool same_start(const FdataRecord& a, const FdataRecord& b) {
  return a.from.name == b.from.name && a.from.type == b.from.type;
}

std::vector<Records> sort_by_function(const std::vector<std::vector<FdataRecord>>& parts) {
  std::vector<Records> functions;
  for (const Records part : parts)
    for_each_run(part, same_start, [&](Records run) { functions.push_back(run); });
  parallel_sort(functions, [](Records a, Records b) {
    return std::tie(a[0].from.type, a[0].from.name->text) < std::tie(b[0].from.type, b[0].from.name->text);
  });
  return functions;
}

std::string write_lines(std::span<const Records> functions, Mode mode, Diagnostics& diagnostics) {
  constexpr size_t usual_numbers_size = 24;
  size_t size = 0;
  for (const Records records : functions) {
    for (const auto& [from, to, counts] : records)
      size += from.name->text.size() + to.name->text.size() + usual_numbers_size;
  }
  std::string out;
  out.reserve(size);
  for (const Records records : functions) {
    for (auto [from, to, counts] : records) {
      cap(counts.count, from.name->text, diagnostics);
      cap(counts.mispredicted, from.name->text, diagnostics);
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

  const std::vector<Records> functions = sort_by_function(merged.parts);
  Artefact artefact{.format = fdata_format, .is_text = true};
  auto& bytes = std::get<Pieces>(artefact.content);
  write_fdata_header(bytes.emplace_back(), header, options.bolted_header_first);
  append(bytes, map_batches(std::span(functions), parallel_for, [&](std::span<const Records> batch) {
           return write_lines(batch, header.mode, diagnostics);
         }));
  return artefact;
}

}  // namespace profuse::bolt
