#include "pipeline/mergers.h"

#include <algorithm>

#include "stages/read/foreign.h"

namespace profuse::diag {
constexpr Diagnostic ambiguous_format{"ambiguous-format",
                                      "leave it out, or make it again in a binary format"};
}  // namespace profuse::diag

namespace profuse {

Recognition recognise(Families families, std::string_view bytes, std::string_view wanted) {
  Recognition best;
  size_t number = 0;
  for (const Family& family : families) {
    for (const Form& form : family.forms) {
      Claim claim = form.claim(bytes);
      if (claim.evidence == Evidence::blank)
        claim.evidence = family.name == wanted ? Evidence::magic : Evidence::none;
      if (claim.evidence > best.claim.evidence) {
        best = {claim, number, family.name, !family.stray.empty()};
      } else if (claim.evidence == best.claim.evidence && claim.evidence != Evidence::none) {
        best.tied_with = family.name;
      }
      ++number;
    }
  }
  return best;
}

const Family* family_by_suffix(Families families, std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  const auto is_in_name = [&](std::string_view suffix) {
    for (size_t end = name.size(); end > 0 && end != std::string_view::npos; end = name.rfind('.', end - 1)) {
      if (name.substr(0, end).ends_with(suffix)) return true;
    }
    return false;
  };
  const auto found = std::ranges::find_if(
      families, [&](const Family& family) { return std::ranges::any_of(family.suffixes, is_in_name); });
  return found != families.end() ? &*found : nullptr;
}

bool is_named_as_profile(Families families, std::string_view path) {
  const Family* family = family_by_suffix(families, path);
  return family != nullptr && family->stray.empty();
}

const Family* family_of_roots(Families families) {
  const auto found =
      std::ranges::find_if(families, [](const Family& family) { return !family.suffix_in_roots.empty(); });
  return found != families.end() ? &*found : nullptr;
}

Trait family_trait(std::string_view family) {
  return {"cannot mix two families of profile", fmt::format("is from {}", family)};
}

bool is_of_other_family(const Traits& traits, std::string_view family) {
  const Trait trait = family_trait(family);
  const auto found = traits.find(trait.conflict);
  return found != traits.end() && found->second != trait.value;
}

Mergers::Mergers(Families families, const FamilyContext& context, size_t lanes, bool is_inspecting)
    : families_(families) {
  for (const Family& family : families) {
    for (const Form& form : family.forms)
      mergers_.push_back(
          (is_inspecting ? form.make_inspector : form.make_merger)(family.name, context, lanes));
  }
}

Merger& Mergers::for_file(std::string_view bytes, const Recognition& found) const {
  if (found.claim.evidence == Evidence::none) throw Error(describe_foreign_file(bytes));
  if (!found.tied_with.empty()) {
    throw Error(diag::ambiguous_format, "the file could be from {} or from {}",
                std::min(found.family, found.tied_with), std::max(found.family, found.tied_with));
  }
  return *mergers_[found.form];
}

Merger& Mergers::read_payload(size_t lane, std::string_view bytes, u32 version, FileFacts& facts) const {
  Merger& merger = for_file(bytes);
  merger.decode(lane, {bytes, "", version}, facts);
  merger.normalise(lane, facts);
  facts.traits.push_back(family_trait(merger.name()));
  return merger;
}

FileFacts Mergers::add_payload(size_t lane, std::string_view bytes, u32 version, u64 weight,
                               InputIndex input) const {
  FileFacts facts;
  read_payload(lane, bytes, version, facts).accumulate(lane, weight, input);
  return facts;
}

Merger* Mergers::used() const {
  const auto found = std::ranges::find_if(mergers_, &Merger::has_merged);
  return found != mergers_.end() ? found->get() : nullptr;
}

}  // namespace profuse
