#include "stages/lcov/decode.h"

#include "formats/common/text.h"
#include "stages/lcov/partial.h"

namespace profuse::diag {
constexpr Diagnostic negative_count{
    "negative-count", "threads raced on a counter; compile with `-fprofile-update=atomic`", Topic::loss};
constexpr Diagnostic count_too_large{
    "count-too-large", "it is probably a negative count that wrapped; compile with `-fprofile-update=atomic`",
    Topic::saturation};
constexpr Diagnostic only_summaries{"only-summaries", "export the coverage again without `-summary-only`",
                                    Topic::loss};
}  // namespace profuse::diag

namespace profuse::lcov {
namespace {

void warn_of_counts(const DecodedFile& sections, std::string_view file, Count::Range range,
                    FileFacts& facts) {
  std::string_view first;
  u64 count = 0;
  for (const DecodedSection& section : sections) {
    for (const auto& [found, text] : section.hits.out_of_range) {
      if (found == range && count++ == 0) first = text;
    }
  }
  if (count == 0) return;
  const bool is_negative = range == Count::Range::negative;
  facts.warnings.push_back(
      Message(is_negative ? diag::negative_count : diag::count_too_large,
              line_at(file, static_cast<size_t>(first.data() - file.data())), "the count {} is read as {}{}",
              excerpt(first), is_negative ? 0 : max_count,
              count > 1 ? fmt::format(", and so {} {} more", count > 2 ? "are" : "is", count - 1) : ""));
}

void warn_of_summaries(const DecodedFile& sections, FileFacts& facts) {
  const auto found = std::ranges::find_if(
      sections, [](const DecodedSection& section) { return section.layout->has_only_summaries(); });
  if (found == sections.end()) return;
  facts.warnings.push_back(Message(diag::only_summaries, at_line(found->first_line),
                                   "the section for {} has totals but no lines, and totals cannot be merged",
                                   found->source.path->text));
}

}  // namespace

// A function of a text profile may have a name such as SF:f, so one line is little evidence.
Claim claim(std::string_view bytes) {
  if (looks_like_payload(bytes)) return {.evidence = Evidence::magic, .growth = Claim::dense_growth};
  switch (likeness_of(bytes)) {
    case Likeness::two_records: return {Evidence::record};
    case Likeness::one_record: return {Evidence::prefix};
    case Likeness::no_record: return {bytes.empty() ? Evidence::none : Evidence::blank};
    case Likeness::none: break;
  }
  return {};
}

Decoder::Decoder(const Naming& naming, const FamilyContext& context)
    : limits_(context.limits),
      pool_(nullptr, context.waits),
      intern_([this](std::span<const std::string_view> texts) { return pool_.intern(texts); }),
      namer_(naming, context.is_stored, pool_),
      layouts_(context.budgets.shared_cache, context.waits),
      first_file_(context.waits) {}

DecodedFile Decoder::decode(const InputFile& input, Predictions& predictions, FileFacts& facts) {
  DecodedFile sections;
  if (is_payload(looks_like_payload(input.bytes), input)) {
    for (StoredSection& stored : read_payload(input.bytes, intern_)) {
      sections.push_back({.source = namer_.source(stored.path, true),
                          .test_name = namer_.test(stored.test_name, true),
                          .layout = std::make_shared<const Layout>(std::move(stored.records))});
    }
  } else {
    sections = first_file_.decode([&] { return read_tracefile(input.bytes, predictions); });
    warn_of_counts(sections, input.bytes, Count::Range::negative, facts);
    warn_of_counts(sections, input.bytes, Count::Range::too_large, facts);
    warn_of_summaries(sections, facts);
  }
  facts.format = format_name;
  facts.readers = "genhtml, lcov and coverage services";
  facts.has_records = !sections.empty();
  return sections;
}

Predictions::Source& Decoder::predict(std::string_view path, Predictions& predictions) {
  if (const auto found = predictions.by_path.find(path); found != predictions.by_path.end())
    return found->second;
  const SourceName name = namer_.source(path, false);
  return predictions.by_path[name.path->text == path ? name.path->text : namer_.pooled(path)->text] = {name,
                                                                                                       {}};
}

// The sections that are not as predicted wait until the end, and are then decoded side by side.
DecodedFile Decoder::read_tracefile(std::string_view file, Predictions& predictions) {
  DecodedFile sections;
  std::vector<std::optional<std::string_view>> test_names;
  std::vector<Miss> misses;
  for (SectionFinder finder(file, limits_); finder.open_next();) {
    const Predictions::Source& source = predict(finder.path(), predictions);
    DecodedSection& section = sections.emplace_back(DecodedSection{source.name, nullptr, finder.line()});
    test_names.push_back(finder.test_name());
    if (source.layout && !source.layout->is_evicted()) {
      const std::optional<SectionFinder::Extent> body = source.layout->match(finder.rest(), section.hits);
      if (body && finder.close(*body)) section.layout = source.layout;
    }
    if (section.layout) continue;
    const SectionFinder::Extent body = finder.find_end();
    misses.push_back({sections.size() - 1, finder.path(), finder.rest().substr(0, body.size), body.lines});
    finder.close(body);
  }
  parallel_for(misses.size(), [&](size_t i) { find_layout(misses[i], file, sections[misses[i].section]); });
  for (const Miss& miss : misses) {
    const std::shared_ptr<const Layout>& layout = sections[miss.section].layout;
    predict(miss.path, predictions).layout = layout->is_evicted() ? nullptr : layout;
  }
  name_tests(sections, test_names);
  return sections;
}

// Programs that instantiate different templates give one header different layouts. The number of lines tells
// most of those apart.
void Decoder::find_layout(const Miss& miss, std::string_view file, DecodedSection& section) {
  const auto matches = [&](const Layout& layout) {
    const std::optional<SectionFinder::Extent> body = layout.match(miss.body, section.hits);
    return body && body->size == miss.body.size();
  };
  section.layout = layouts_.find_or_decode(absl::HashOf(section.source.path, miss.lines), matches, [&] {
    auto layout =
        std::make_shared<const Layout>(miss.body, miss.lines, read_body(miss.body, file, limits_, intern_));
    if (!matches(*layout))
      throw Error(diag::internal_error, "internal error: a section does not match its own layout");
    return layout;
  });
}

void Decoder::name_tests(DecodedFile& sections,
                         std::span<const std::optional<std::string_view>> names_before) const {
  std::string_view spelt;
  const Name* name = namer_.test(spelt, false);
  const auto set_name = [&](std::string_view next) {
    if (std::exchange(spelt, next) != next) name = namer_.test(next, false);
  };
  for (size_t i = 0; i < sections.size(); ++i) {
    if (const std::optional<std::string_view> before = names_before[i]) set_name(*before);
    sections[i].test_name = name;
    if (const std::optional<std::string>& inside = sections[i].layout->next_test_name()) set_name(*inside);
  }
}

}  // namespace profuse::lcov
