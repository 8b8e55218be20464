#include "formats/elf/symboliser.h"

#include <algorithm>
#include <mutex>
#include <numeric>

#include <absl/container/flat_hash_map.h>

#include "formats/elf/dwarf.h"
#include "formats/elf/units.h"

namespace profuse::elf {
namespace {

template <class Value>
class RangeMap {
 public:
  void add(const UnitContents& unit, Dwarf_Die& entry, const Value& value) {
    unit.for_each_range(entry, [&](u64 start, u64 end) {
      // Linkers move what they discard to address 0 or 1.
      if (start > 1 && start < end) ranges_.push_back({start, end, value});
    });
  }
  void seal() { std::ranges::sort(ranges_, {}, &Range::start); }

  // Returns the value for `address`, or null. If the linker folded several functions there, any one is taken.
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

// A unit's rows, in the order of their addresses.
class LineTable {
 public:
  explicit LineTable(Dwarf_Die& root) {
    if (dwarf_getsrclines(&root, &rows_, &count_) == 0) return;
    // libdw finds no lines for a skeleton that it takes for a split unit, so they are asked for by offset.
    const std::optional<u64> offset = number_of(root, DW_AT_stmt_list);
    Dwarf_Off next = 0;
    Dwarf_CU* unit = nullptr;
    if (!offset || dwarf_next_lines(dwarf_cu_getdwarf(root.cu), *offset, &next, &unit, nullptr, nullptr,
                                    &rows_, &count_) != 0)
      count_ = 0;
  }

  // Returns the row that covers `address`, or null.
  [[nodiscard]] Dwarf_Line* row_at(u64 address) const {
    Dwarf_Line* last = nullptr;
    for (size_t low = 0, high = count_; low < high;) {
      const size_t middle = std::midpoint(low, high);
      Dwarf_Line* row = dwarf_onesrcline(rows_, middle);
      if (Dwarf_Addr start = 0; dwarf_lineaddr(row, &start) == 0 && start <= address) {
        last = row;
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    bool is_end = false;
    return dwarf_lineendsequence(last, &is_end) == 0 && !is_end ? last : nullptr;
  }

 private:
  Dwarf_Lines* rows_ = nullptr;
  size_t count_ = 0;
};

struct Unit {
  Unit(Dwarf_Die& root, UnitContents entries) : lines(root), contents(std::move(entries)) {
    for_each_function(contents.root(),
                      [&](Dwarf_Die& function) { functions.add(contents, function, function); });
    functions.seal();
  }

  // Moves `scope` to its child block or inlined call that covers `address`. Returns false if there is none.
  bool descend(Dwarf_Die& scope, u64 address) {
    const auto [known, is_new] = inner_scopes.try_emplace(scope.addr);
    std::vector<InnerScope>& inner = known->second;
    if (is_new) {
      for_each_child(scope, [&](Dwarf_Die& child) {
        if (dwarf_tag(&child) == DW_TAG_subprogram) return;
        contents.for_each_range(child, [&](u64 start, u64 end) { inner.push_back({start, end, child}); });
      });
    }
    const auto found = std::ranges::find_if(
        inner, [&](const InnerScope& each) { return each.start <= address && address < each.end; });
    if (found != inner.end()) scope = found->entry;
    return found != inner.end();
  }

  struct InnerScope {
    u64 start;
    u64 end;
    Dwarf_Die entry;
  };

  LineTable lines;
  UnitContents contents;
  RangeMap<Dwarf_Die> functions;
  // Listing a scope's children reads everything below it, and one function may hold thousands of addresses.
  absl::flat_hash_map<const void*, std::vector<InnerScope>> inner_scopes;
};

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

void place_by_line_table(SourceFrame& frame, Dwarf_Line* row) {
  int line = 0;
  int column = 0;
  if (dwarf_lineno(row, &line) != 0 || dwarf_linecol(row, &column) != 0) return;
  frame.line = line;
  frame.column = column;
  if (const char* file = dwarf_linesrc(row, nullptr, nullptr)) frame.file = file;
}

}  // namespace

struct Symboliser::Index {
  struct Reader {
    std::mutex mutex;
    Dwarf* handle = nullptr;
  };

  Index(File& elf, size_t reader_count)
      : file(&elf), units(elf), opened(units.roots().size()), readers(reader_count) {}

  // The caller holds the reader's lock.
  std::unique_ptr<Unit> open(size_t unit, Reader& reader) {
    std::unique_lock lock(file_mutex);
    if (reader.handle == nullptr) reader.handle = file->open_debug_info();
    lock.unlock();
    Dwarf_Die root;
    if (dwarf_offdie(reader.handle, root_offsets[unit], &root) == nullptr)
      throw Error(diag::unreadable_debug_info, "the debug info of {} cannot be read: {}", file->path(),
                  dwarf_errmsg(-1));
    lock.lock();
    UnitContents contents = units.contents_of(root);
    lock.unlock();
    return std::make_unique<Unit>(root, std::move(contents));
  }

  File* file;
  std::mutex file_mutex;  // also for `units`
  Units units;
  std::vector<Dwarf_Off> root_offsets;
  std::vector<std::unique_ptr<Unit>> opened;
  RangeMap<size_t> by_address;
  std::vector<Reader> readers;
};

Symboliser::Symboliser(File& file, size_t readers) : index_(std::make_unique<Index>(file, readers)) {
  for (size_t i = 0; Dwarf_Die& root : index_->units.roots()) {
    index_->by_address.add(UnitContents(root), root, i++);
    index_->root_offsets.push_back(dwarf_dieoffset(&root));
  }
  index_->by_address.seal();
  index_->readers.front().handle = file.debug_info();
}

Symboliser::~Symboliser() = default;

size_t Symboliser::reader_of(u64 address) const {
  const size_t* position = index_->by_address.find(address);
  return position != nullptr ? *position % index_->readers.size() : 0;
}

std::vector<Symbol> Symboliser::function_symbols() {
  const std::scoped_lock lock(index_->file_mutex);
  return index_->file->function_symbols();
}

std::vector<SourceFrame> Symboliser::frames_at(u64 address) {
  const size_t* position = index_->by_address.find(address);
  if (position == nullptr) return {};
  Index::Reader& reader = index_->readers[*position % index_->readers.size()];
  const std::scoped_lock lock(reader.mutex);
  std::unique_ptr<Unit>& unit = index_->opened[*position];
  if (!unit) unit = index_->open(*position, reader);
  const Dwarf_Die* function = unit->functions.find(address);
  if (function == nullptr) return {};

  Dwarf_Die scope = *function;
  std::vector<SourceFrame> frames = {frame_of(scope)};
  while (unit->descend(scope, address)) {
    if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine) continue;
    frames.back().line = small_number_of(scope, DW_AT_call_line);
    frames.back().column = small_number_of(scope, DW_AT_call_column);
    frames.push_back(frame_of(scope));
  }
  place_by_line_table(frames.back(), unit->lines.row_at(address));
  std::ranges::reverse(frames);
  return frames;
}

}  // namespace profuse::elf
