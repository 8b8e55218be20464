// The mergers of one job, and the choice among them for each file.
#pragma once

#include <memory>
#include <vector>

#include "stages/merge/merger.h"

namespace profuse {

struct Recognition {
  Claim claim{};    // the strongest
  size_t form = 0;  // the form that made it, numbered across all the families
  std::string_view family{};
  bool is_stray = false;         // see Family::stray
  std::string_view tied_with{};  // the family of another form whose claim is as strong
};

// A file with only blank lines and comments goes to the family `wanted`, if that can read it.
Recognition recognise(Families families, std::string_view bytes, std::string_view wanted = {});

// Returns the family that has a suffix which the name has, at its end or before another such as .zst, or
// null.
const Family* family_by_suffix(Families families, std::string_view path);
// Whether there is such a family, and it is not one of strays.
bool is_named_as_profile(Families families, std::string_view path);

// Returns the family that has a Family::suffix_in_roots, or null.
const Family* family_of_roots(Families families);

// The trait that every file of the family has.
Trait family_trait(std::string_view family);

// Whether the traits name a family, and it is not this one.
bool is_of_other_family(const Traits& traits, std::string_view family);

// One merger for each form of each family.
class Mergers {
 public:
  Mergers() = default;
  Mergers(Families families, const FamilyContext& context, size_t lanes, bool is_inspecting);

  // Returns the merger of the form with the strongest claim on the file. If no form claims it, or two tie, it
  // throws an Error that describes the file.
  [[nodiscard]] Merger& for_file(std::string_view bytes) const {
    return for_file(bytes, recognise(families_, bytes));
  }
  [[nodiscard]] Merger& for_file(std::string_view bytes, const Recognition& found) const;

  // Decodes and normalises a family's payload, and returns the merger that now holds it in the lane.
  Merger& read_payload(size_t lane, std::string_view bytes, u32 version, FileFacts& facts) const;
  // The same, and adds it. Returns what decoding found.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  FileFacts add_payload(size_t lane, std::string_view bytes, u32 version, u64 weight, InputIndex input) const;

  // Returns the merger that has merged something, or null. If several have, the inputs do not agree.
  [[nodiscard]] Merger* used() const;

  [[nodiscard]] auto begin() const { return mergers_.begin(); }
  [[nodiscard]] auto end() const { return mergers_.end(); }

 private:
  Families families_;
  std::vector<std::unique_ptr<Merger>> mergers_;
};

}  // namespace profuse
