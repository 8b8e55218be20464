#include "formats/elf/symboliser.h"

#include <algorithm>

#include "formats/elf/dwarf.h"

namespace profuse::elf {
namespace {

template <class Value>
class RangeMap {
 public:
  void add(Dwarf_Die& entry, const Value& value) {
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
      // Linkers move what they discard to address 0 or 1.
      if (start > 1 && start < end) ranges_.push_back({start, end, value});
    }
  }
  void seal() { std::ranges::sort(ranges_, {}, &Range::start); }

  // Where a linker folded functions, any one is taken.
  Value* find(u64 address) {
    const auto after = std::ranges::upper_bound(ranges_, address, {}, &Range::start);
    if (after == ranges_.begin()) return nullptr;
    const auto first = std::ranges::lower_bound(ranges_, std::prev(after)->start, {}, &Range::start);
    const auto found = std::find_if(first, after, [&](const Range& range) { return address < range.end; });
    return found != after ? &found->value : nullptr;
  }

 private:
  struct Range {
    u64 start;
    u64 end;
    Value value;
  };
  std::vector<Range> ranges_;
};

struct Unit {
  Dwarf_Die root;
  Dwarf_Die contents;
  std::optional<RangeMap<Dwarf_Die>> functions;
};

// Moves `scope` to the block or inlined call in it that has the address.
bool descend(Dwarf_Die& scope, u64 address) {
  Dwarf_Die child;
  for (int status = dwarf_child(&scope, &child); status == 0; status = dwarf_siblingof(&child, &child)) {
    if (dwarf_tag(&child) == DW_TAG_subprogram || dwarf_haspc(&child, address) != 1) continue;
    scope = child;
    return true;
  }
  return false;
}

u32 small_number_of(Dwarf_Die& entry, unsigned attribute) {
  return static_cast<u32>(number_of(entry, attribute).value_or(0));
}

SourceFrame frame_of(Dwarf_Die& function) {
  SourceFrame frame;
  for (const unsigned attribute : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name}) {
    if (frame.function.empty()) frame.function = text_of(function, attribute);
  }
  frame.function_line = small_number_of(function, DW_AT_decl_line);
  return frame;
}

void place_by_line_table(SourceFrame& frame, Dwarf_Die& unit, u64 address) {
  Dwarf_Line* row = dwarf_getsrc_die(&unit, address);
  int line = 0;
  int column = 0;
  if (dwarf_lineno(row, &line) != 0 || dwarf_linecol(row, &column) != 0) return;
  frame.line = line;
  frame.column = column;
  if (const char* file = dwarf_linesrc(row, nullptr, nullptr)) frame.file = file;
}

}  // namespace

struct Symboliser::Index {
  std::vector<Unit> units;
  RangeMap<size_t> by_address;
};

Symboliser::Symboliser(File& file) : index_(std::make_unique<Index>()) {
  for_each_unit(file, [&](Dwarf_Die& unit, Dwarf_Die& contents) {
    index_->by_address.add(unit, index_->units.size());
    index_->units.push_back({unit, contents, std::nullopt});
  });
  index_->by_address.seal();
}

Symboliser::~Symboliser() = default;

std::vector<SourceFrame> Symboliser::frames_at(u64 address) {
  const size_t* position = index_->by_address.find(address);
  if (position == nullptr) return {};
  Unit& unit = index_->units[*position];
  if (!unit.functions) {
    RangeMap<Dwarf_Die> functions;
    for_each_function(unit.contents, [&](Dwarf_Die& function) { functions.add(function, function); });
    functions.seal();
    unit.functions = std::move(functions);
  }
  const Dwarf_Die* function = unit.functions->find(address);
  if (function == nullptr) return {};

  Dwarf_Die scope = *function;
  std::vector<SourceFrame> frames = {frame_of(scope)};
  while (descend(scope, address)) {
    if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine) continue;
    frames.back().line = small_number_of(scope, DW_AT_call_line);
    frames.back().column = small_number_of(scope, DW_AT_call_column);
    frames.push_back(frame_of(scope));
  }
  place_by_line_table(frames.back(), unit.root, address);
  std::ranges::reverse(frames);
  return frames;
}

}  // namespace profuse::elf
