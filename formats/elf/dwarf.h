// Small conveniences over libdw.
#pragma once

#include <optional>
#include <string_view>

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "formats/common/integers.h"

namespace profuse::elf {

// text_of and number_of also look in the entry's abstract origin and specification.
inline std::string_view text_of(Dwarf_Die& entry, unsigned attribute) {
  Dwarf_Attribute found;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&entry, attribute, &found));
  return text != nullptr ? text : "";
}
inline std::optional<u64> number_of(Dwarf_Die& entry, unsigned attribute) {
  Dwarf_Attribute found;
  Dwarf_Word number = 0;
  if (dwarf_formudata(dwarf_attr_integrate(&entry, attribute, &found), &number) != 0) return std::nullopt;
  return number;
}

template <class Visit>
void for_each_child(Dwarf_Die& parent, const Visit& visit) {
  Dwarf_Die child;
  for (int status = dwarf_child(&parent, &child); status == 0; status = dwarf_siblingof(&child, &child))
    visit(child);
}

// Calls visit(entry) for each function below `scope`, including the methods of local classes.
template <class Visit>
void for_each_function(Dwarf_Die& scope, const Visit& visit, unsigned depth = 0) {
  constexpr unsigned deepest = 500;  // so that damaged debug info cannot exhaust the stack
  for_each_child(scope, [&](Dwarf_Die& child) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_subprogram) visit(child);
    if (tag != DW_TAG_inlined_subroutine && depth < deepest) for_each_function(child, visit, depth + 1);
  });
}

}  // namespace profuse::elf
