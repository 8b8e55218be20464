#include "formats/elf/units.h"

#include <array>
#include <filesystem>

namespace profuse::diag {
constexpr Diagnostic missing_split_dwarf{
    "missing-split-dwarf",
    "put this build's .dwo files, or its object files after `-gsplit-dwarf=single`, where it left them or "
    "beside "
    "the binary; a package from `llvm-dwp` goes beside the binary, as BINARY.dwp"};
}  // namespace profuse::diag

namespace profuse::elf {
namespace {

namespace fs = std::filesystem;

// The own_* functions read the first of `names` that the unit has, since DWARF 4 has a GNU extension for each
// attribute of DWARF 5. They look only at the unit's own entry, because looking further would make libdw
// search for the unit's split half.
std::optional<Dwarf_Attribute> own_attribute(Dwarf_Die& unit, std::initializer_list<unsigned> names) {
  for (const unsigned name : names) {
    if (Dwarf_Attribute found; dwarf_attr(&unit, name, &found) != nullptr) return found;
  }
  return std::nullopt;
}

std::string_view own_text(Dwarf_Die& unit, std::initializer_list<unsigned> names) {
  std::optional<Dwarf_Attribute> found = own_attribute(unit, names);
  const char* text = found ? dwarf_formstring(&*found) : nullptr;
  return text != nullptr ? text : "";
}

u64 own_number(Dwarf_Die& unit, std::initializer_list<unsigned> names) {
  std::optional<Dwarf_Attribute> found = own_attribute(unit, names);
  Dwarf_Word number = 0;
  return found && dwarf_formudata(&*found, &number) == 0 ? number : 0;
}

u64 id_of(Dwarf_Die& unit) {
  u64 id = 0;
  dwarf_cu_info(unit.cu, nullptr, nullptr, nullptr, nullptr, &id, nullptr, nullptr);
  return id;
}

std::string_view first_of(const std::vector<std::string_view>& sections) {
  return sections.empty() ? std::string_view() : sections.front();
}

std::string_view from(u64 offset, std::string_view section) {
  return section.substr(std::min<u64>(offset, section.size()));
}

// Returns the paths at which a unit's split half may be. Packages come first, because a later build may have
// reused the build directory.
std::vector<std::string> places_to_look(const File& binary, const fs::path& name,
                                        const fs::path& build_directory) {
  std::vector<fs::path> homes = {binary.path()};
  homes.insert(homes.end(), binary.aliases().begin(), binary.aliases().end());
  if (std::error_code failure; fs::is_symlink(binary.path(), failure))
    homes.push_back(fs::canonical(binary.path(), failure));

  std::vector<std::string> places;
  for (fs::path home : homes) {
    places.push_back(home.string() + ".dwp");
    if (home.extension() == ".debug") places.push_back(home.replace_extension(".dwp"));
  }
  for (const fs::path& home : homes) {
    const fs::path directory = home.parent_path();
    places.insert(places.end(),
                  {directory / name, directory / build_directory / name, directory / name.filename()});
  }
  places.push_back(build_directory / name);
  return places;
}

}  // namespace

Units::Units(File& file) : file_(&file) {
  for (Dwarf_CU* cursor = nullptr;;) {
    u8 type = 0;
    Dwarf_Die root;
    const int status = dwarf_get_units(file.debug_info(), cursor, &cursor, nullptr, &type, &root, nullptr);
    if (status > 0) return;
    if (status < 0) {
      throw Error(diag::unreadable_debug_info, "the debug info of {} cannot be read: {}", file.path(),
                  dwarf_errmsg(-1));
    }
    // libdw takes a DWARF 4 skeleton for a split unit if it has children, as under -fsplit-dwarf-inlining.
    if (type == DW_UT_compile || type == DW_UT_skeleton || type == DW_UT_split_compile)
      roots_.push_back(root);
  }
}

UnitContents Units::contents_of(Dwarf_Die& root) {
  const std::string_view name = own_text(root, {DW_AT_dwo_name, DW_AT_GNU_dwo_name});
  // A skeleton with no addresses stands for a clang module, which has only types.
  if (name.empty() || !own_attribute(root, {DW_AT_addr_base, DW_AT_GNU_addr_base})) return UnitContents(root);

  const fs::path build_directory = own_text(root, {DW_AT_comp_dir});
  std::string stale;
  for (const std::string& path : places_to_look(*file_, name, build_directory)) {
    SplitFile* split = open(path);
    if (split == nullptr) continue;
    if (std::optional<UnitContents> contents = find_in(*split, root)) return std::move(*contents);
    stale = path;
  }
  throw Error(diag::missing_split_dwarf, "the debug info of {} is split, and {}", file_->path(),
              stale.empty() ? fmt::format("{} is missing", (build_directory / name).string())
                            : fmt::format("{} lacks this build's {}", stale, name));
}

Units::SplitFile* Units::open(const std::string& path) {
  if (const auto known = split_files_.find(path); known != split_files_.end()) return &known->second;
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return nullptr;
  SplitFile split{file_->open_companion(path), std::nullopt};
  const std::string_view index = first_of(split.file->contents(".debug_cu_index"));
  try {
    if (!index.empty()) split.index.emplace(index, split.file->byte_order());
  } catch (const Error& error) {
    throw Error(diag::unreadable_debug_info, "the package {} cannot be read: {}", path,
                error.message().cause);
  }
  return &split_files_.emplace(path, std::move(split)).first->second;
}

// Returns the skeleton's split half if `split` has it. The view also gets the binary's .debug_addr and (for
// DWARF 4) .debug_ranges, cut so that they start at this unit's entries.
std::optional<UnitContents> Units::find_in(SplitFile& split, Dwarf_Die& skeleton) {
  using Column = PackageIndex::Column;
  const u64 id = id_of(skeleton);
  if (split.index && !split.index->has(id)) return std::nullopt;
  const auto share_of = [&](std::string_view section, Column column) {
    return split.index ? split.index->part_of(section, column, id) : section;
  };
  const auto part = [&](std::string_view name, Column column) {
    return DwarfView::Part{name, share_of(first_of(split.file->contents(name)), column)};
  };
  const u64 first_address = own_number(skeleton, {DW_AT_addr_base, DW_AT_GNU_addr_base});
  const u64 first_range = own_number(skeleton, {DW_AT_GNU_ranges_base});
  std::array<DwarfView::Part, 7> parts = {{
      {".debug_info.dwo", {}},
      part(".debug_abbrev.dwo", Column::abbrev),
      part(".debug_str_offsets.dwo", Column::str_offsets),
      part(".debug_rnglists.dwo", Column::rnglists),
      {".debug_str.dwo", first_of(split.file->contents(".debug_str.dwo"))},
      {".debug_addr.dwo", from(first_address, first_of(file_->contents(".debug_addr")))},
      {".debug_ranges.dwo", from(first_range, first_of(file_->contents(".debug_ranges")))},
  }};
  Dwarf_Addr base_address = 0;
  if (std::optional<Dwarf_Attribute> low = own_attribute(skeleton, {DW_AT_low_pc}))
    dwarf_formaddr(&*low, &base_address);

  // GCC gives each type unit a section of its own, under the same name.
  for (const std::string_view section : split.file->contents(parts[0].name)) {
    parts[0].bytes = share_of(section, Column::info);
    auto view = std::make_unique<DwarfView>(*file_, parts);
    u8 type = 0;
    Dwarf_Die root;
    for (Dwarf_CU* cursor = nullptr;
         dwarf_get_units(view->get(), cursor, &cursor, nullptr, &type, &root, nullptr) == 0;) {
      if (type == DW_UT_split_compile && id_of(root) == id)
        return UnitContents(root, std::move(view), base_address);
    }
  }
  return std::nullopt;
}

}  // namespace profuse::elf
