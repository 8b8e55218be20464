#include "pipeline/store/triage.h"

#include "formats/common/yaml_reader.h"
#include "pipeline/families.h"
#include "pipeline/job.h"
#include "stages/read/foreign.h"
#include "stages/read/loader.h"

namespace profuse::collect {
namespace {

Traits traits_of(std::string_view family) {
  return FileFacts{.traits = {family_trait(family)}}.trait_values();
}

// Returns no claim for an archive, a partial merge or damaged compression.
Recognition recognise_file(const Path& path) try {
  const std::string head = load_head(path);
  return looks_like_archive(head) || partial::looks_like(head) ? Recognition()
                                                               : recognise(all_families(), head);
} catch (const Error&) {
  return {};
}

// A tar that starts with a zero has no members.
FirstLook look_at_head(std::string_view head, Choice choice, bool was_named) {
  if (head.empty()) return {};
  if (looks_like_archive(head) && head.front() != '\0') return {true};
  if (choice != Choice::take) return {};
  if (partial::looks_like(head)) return {true};
  const Recognition found = recognise(all_families(), head);
  return {found.claim.evidence != Evidence::none && (was_named || !found.claim.is_doubtful),
          found.is_stray && !was_named ? found.family : ""};
}

bool is_damage(const Message& fault) {
  return fault.diagnostic == diag::truncated_file || fault.diagnostic == diag::damaged_file;
}

// Text has no magic number. It is taken for a profile if it starts as one of the store's family does.
bool is_bad_text_profile(std::string_view family, const Message& fault, const Traits& store) {
  const bool is_on_first_line = fault.place.unit == Place::Unit::line && fault.place.number == 1;
  return !is_of_other_family(store, family) && !is_on_first_line && fault.diagnostic != diag::coverage_file &&
         fault.diagnostic != diag::no_records && fault.diagnostic != diag::missing_key;
}

}  // namespace

// Compressed data that is damaged is judged by what comes before the damage. With nothing there, it may be a
// profile.
FirstLook look_at(const Path& path, Choice choice, bool was_named) try {
  return look_at_head(load_head(path), choice, was_named);
} catch (const Error& error) {
  if (error.message().diagnostic == diag::missing_file) return {};
  if (error.message().diagnostic == diag::unreadable_file) throw error.within(path.native());
  const std::string intact = load_intact_head(path);
  if (is_named_as_archive(path.native())) return {true};
  return intact.empty() ? FirstLook{choice == Choice::take} : look_at_head(intact, choice, was_named);
}

Traits family_by_magic(std::span<const Input> files) {
  std::set<std::string_view> families;
  for (const Input& file : files) {
    if (const Recognition found = recognise_file(file.path);
        found.claim.evidence == Evidence::magic && !found.is_stray)
      families.insert(found.family);
  }
  return families.size() == 1 ? traits_of(*families.begin()) : Traits();
}

bool Outcome::has_fault(const Diagnostic& kind) const {
  return std::ranges::find(faults, kind, &Message::diagnostic) != faults.end();
}

const Message* Outcome::missing_binary() const {
  const auto found = std::ranges::find_if(faults, &Message::lacks_binary);
  return found != faults.end() ? &*found : nullptr;
}

std::vector<Outcome> outcomes_in(const Report& report) {
  const Statistics& statistics = report.statistics;
  std::vector<Outcome> outcomes(report.inputs.files.size());
  for (const auto& [input, file] : statistics.merged) outcomes[file_of(input)].is_merged = true;
  for (const size_t file : report.inputs.filtered_archives)
    outcomes[file].reasons.emplace_back("a filter left members out");
  for (const auto& [input, fault] : statistics.faults) {
    const auto member = report.inputs.members.find(input);
    Outcome& outcome = outcomes[file_of(input)];
    outcome.faults.push_back(fault);
    outcome.reasons.push_back((member != report.inputs.members.end() ? member->second + ": " : "") +
                              fault.text_with_lines());
  }
  for (const size_t file : statistics.cut_archives) outcomes[file].is_cut = true;
  return outcomes;
}

Verdict judge(const Path& file, const Outcome& outcome, const Traits& store) {
  if (outcome.reasons.empty()) return Verdict::merged;
  if (outcome.missing_binary() != nullptr) return Verdict::lacks_binary;
  // An archive of other things is no profile, however it ends.
  const bool is_cut = outcome.is_cut && !outcome.has_fault(diag::out_of_memory);
  if (is_cut && (outcome.is_merged || std::ranges::all_of(outcome.faults, is_damage)))
    return Verdict::cut_archive;
  if (outcome.is_merged) return Verdict::partly_merged;
  const Recognition found = recognise_file(file);
  const Evidence evidence = found.claim.evidence;
  if (outcome.has_fault(diag::incompatible_profiles) || outcome.has_fault(diag::already_dated))
    return evidence == Evidence::line ? Verdict::no_profile : Verdict::other_kind;
  const auto was_stray = [&](const Family& family) {
    return family.stray_diagnostic != nullptr && outcome.has_fault(*family.stray_diagnostic);
  };
  if (found.is_stray && std::ranges::any_of(all_families(), was_stray)) return Verdict::no_profile;
  if (evidence == Evidence::magic) return Verdict::bad_profile;
  if (is_cut || outcome.faults.empty()) return Verdict::no_profile;
  const bool is_bad = evidence == Evidence::none
                          ? std::ranges::any_of(outcome.faults, is_damage)
                          : is_bad_text_profile(found.family, outcome.faults.front(), store);
  return is_bad ? Verdict::bad_profile : Verdict::no_profile;
}

}  // namespace profuse::collect
