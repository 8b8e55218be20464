#include "stages/lcov/emit.h"

#include "formats/common/text.h"
#include "stages/lcov/emit/conflicts.h"
#include "stages/lcov/inspect.h"

namespace profuse::lcov {
namespace {

void for_each_section(Merged& merged, const auto& visit) {
  for (MergedSource& source : merged.sources) {
    for (MergedSource::Test& test : source.tests) visit(test.records);
  }
}

template <class Record>
void drop_list(Merged& merged, std::vector<Record> Section::* list, std::string_view what,
               std::vector<Message>& notes) {
  u64 count = 0;
  for_each_section(merged, [&](Section& section) { count += std::exchange(section.*list, {}).size(); });
  if (count > 0) notes.push_back(Message(diag::not_in_output_format, "left out {}", plural(count, what)));
}

void drop_unwanted(Merged& merged, const EmitOptions& options, Diagnostics& diagnostics) {
  std::vector<Message> notes;
  if (!options.writes_functions) drop_list(merged, &Section::functions, "function record", notes);
  if (!options.writes_branches) drop_list(merged, &Section::branches, "branch record", notes);
  if (!options.writes_conditions || options.is_version_1)
    drop_list(merged, &Section::conditions, "MC/DC record", notes);
  for (const Message& note : notes) options.is_quiet ? diagnostics.detail(note) : diagnostics.note(note);
  if (options.is_version_1) for_each_section(merged, reduce_to_version_1);
  if (options.writes_checksums) return;
  for_each_section(merged, [](Section& section) {
    std::erase_if(section.fingerprints, [](const Fingerprint& fingerprint) {
      return fingerprint.site.kind == Fingerprint::Kind::checksum;
    });
  });
}

// Each piece has whole sections, and enough of them to be worth a task and a system call.
LazyPieces as_pieces(Merged merged, Style style) {
  constexpr size_t records_in_a_piece = 2048;
  using Piece = std::vector<std::pair<const Name*, MergedSource::Test>>;
  const auto pieces = std::make_shared<std::vector<Piece>>(1);
  size_t records = 0;
  for (MergedSource& source : merged.sources) {
    for (MergedSource::Test& test : source.tests) {
      if (records >= records_in_a_piece) {
        pieces->emplace_back();
        records = 0;
      }
      for_each_counted_list([&](const auto& list) { records += 1 + list.size(); }, test.records);
      pieces->back().emplace_back(source.path, std::move(test));
    }
  }
  return {pieces->size(), [pieces, style](size_t i) {
            size_t size = 0;
            for (const auto& [path, test] : (*pieces)[i]) size += likely_size(test.records);
            std::string text;
            text.reserve(size);
            for (const auto& [path, test] : (*pieces)[i])
              write_section(path->text, test.name->text, test.records, style, text);
            return text;
          }};
}

}  // namespace

Artefact emit(Merged merged, const Options& options, Diagnostics& diagnostics) {
  const EmitOptions& wanted = options.emit;
  report_clashes(merged, wanted.allows_changed_sources ? OnClash::allow : OnClash::fail, diagnostics);
  if (diagnostics.has_errors()) return {};
  report_left_out(merged, diagnostics);
  drop_unwanted(merged, wanted, diagnostics);
  report_oddities(merged, diagnostics);

  Coverage coverage{std::vector<SourceCoverage>(merged.sources.size()), std::move(merged.left_out)};
  parallel_for(merged.sources.size(), [&](size_t i) {
    MergedSource& source = merged.sources[i];
    if (wanted.allows_changed_sources) choose_fingerprints(source);  // otherwise a clash has failed the job
    coverage.sources[i] = coverage_of(*source.path, SummedTests(source).records());
    parallel_for(source.tests.size(), [&](size_t test) {
      sort_for_output(source.tests[test].records);
      if (wanted.is_version_1) number_labels(source.tests[test].records.branches);
    });
  });
  return {.content = as_pieces(std::move(merged), wanted.style),
          .format = format_name,
          .is_text = true,
          .functions = coverage.total()[Metric::functions].found,
          .shortfalls = find_shortfalls(coverage, options.minimum),
          .coverage = std::move(coverage)};
}

}  // namespace profuse::lcov
