#include "formats/instr/correlation.h"

#include <map>

#include "formats/common/writer.h"
#include "formats/elf/dwarf.h"
#include "formats/elf/units.h"

namespace profuse::diag {
constexpr Diagnostic no_correlation_data{
    "no-correlation-data", "check --correlate against the `-profile-correlate` with which it was built"};
}  // namespace profuse::diag

namespace profuse::instr {
namespace {

constexpr std::string_view counters_section = "__llvm_prf_cnts";
constexpr std::string_view records_section = "__llvm_covdata";

struct Variable {
  u64 address = 0;
  std::string function;
  u64 hash = 0;
  u64 size = 0;  // in counters, or in bits
};

u64 address_of(Dwarf_Die& variable) {
  Dwarf_Attribute location;
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (dwarf_getlocation(dwarf_attr(&variable, DW_AT_location, &location), &operations, &count) != 0 ||
      count == 0)
    return 0;
  if (operations->atom == DW_OP_addr) return operations->number;
  Dwarf_Attribute indirect;
  Dwarf_Addr address = 0;
  return dwarf_getlocation_attr(&location, operations, &indirect) == 0 &&
                 dwarf_formaddr(&indirect, &address) == 0
             ? address
             : 0;
}

Variable read_variable(Dwarf_Die& entry) {
  constexpr int annotation_tag = 0x6000;
  Variable variable{address_of(entry), {}};
  elf::for_each_child(entry, [&](Dwarf_Die& annotation) {
    if (dwarf_tag(&annotation) != annotation_tag) return;
    const std::string_view key = elf::text_of(annotation, DW_AT_name);
    const u64 number = elf::number_of(annotation, DW_AT_const_value).value_or(0);
    if (key == "Function Name") variable.function = elf::text_of(annotation, DW_AT_const_value);
    if (key == "CFG Hash") variable.hash = number;
    if (key == "Num Counters" || key == "Num BitmapBits") variable.size = number;
  });
  return variable;
}

// Calls visit(unit, function, counters, bitmap) for each counter variable. The bitmap variable is empty if
// the function has none. Functions that the linker discarded are skipped: their counters lie outside the
// section.
template <class Visit>
void for_each_variable(elf::File& file, const elf::Section& counters, const Visit& visit) {
  elf::Units units(file);
  for (Dwarf_Die& root : units.roots()) {
    elf::UnitContents contents = units.contents_of(root);
    elf::for_each_function(contents.root(), [&](Dwarf_Die& function) {
      std::vector<Variable> found;
      std::map<std::string, Variable> bitmaps;
      elf::for_each_child(function, [&](Dwarf_Die& child) {
        if (dwarf_tag(&child) != DW_TAG_variable) return;
        const std::string_view name = elf::text_of(child, DW_AT_name);
        if (!name.starts_with("__profc_") && !name.starts_with("__profbm_")) return;
        const Variable variable = read_variable(child);
        if (name.starts_with("__profbm_")) {
          bitmaps[variable.function] = variable;
        } else if (variable.address - counters.address < counters.size && !variable.function.empty()) {
          found.push_back(variable);
        }
      });
      for (const Variable& variable : found) visit(root, function, variable, bitmaps[variable.function]);
    });
  }
}

// dwarf_decl_file of libdw 0.188 takes file 0 for none, but in DWARF 5 that is the unit's own.
std::string file_of(Dwarf_Die& unit, Dwarf_Die& function) {
  Dwarf_Files* files = nullptr;
  const std::optional<u64> number = elf::number_of(function, DW_AT_decl_file);
  const char* found = number && dwarf_getsrcfiles(&unit, &files, nullptr) == 0
                          ? dwarf_filesrc(files, *number, nullptr, nullptr)
                          : nullptr;
  const std::string_view path = found != nullptr ? found : "";
  const std::string directory = std::string(elf::text_of(unit, DW_AT_comp_dir)) + '/';
  return std::string(path.substr(path.starts_with(directory) ? directory.size() : 0));
}

std::string as_record(const Variable& counters, const Variable& bitmap, const RawFormat& format) {
  std::string record(format.fields.size, '\0');
  const auto store_pointer = [&](size_t field, u64 address) {
    if (format.pointer_size == 8) store<u64>(&record[field], address, format.order);
    if (format.pointer_size == 4) store<u32>(&record[field], static_cast<u32>(address), format.order);
  };
  store<u64>(record.data(), md5_hash(counters.function), format.order);
  store<u64>(&record[8], counters.hash, format.order);
  store_pointer(RecordFields::counter_pointer, counters.address);
  store<u32>(&record[format.fields.counter_count], static_cast<u32>(counters.size), format.order);
  if (format.fields.bitmap_pointer != 0) {
    store_pointer(format.fields.bitmap_pointer, bitmap.address);
    store<u32>(&record[format.fields.bitmap_size], static_cast<u32>((bitmap.size + 7) / 8), format.order);
  }
  return record;
}

bool has_records(const elf::File& file, CorrelationKind kind) {
  return kind != CorrelationKind::debug_info &&
         !file.section(records_section).value_or(elf::Section()).bytes.empty();
}

}  // namespace

Probes read_probes(elf::File& file) {
  const std::optional<elf::Section> counters = file.section(counters_section);
  if (!counters) {
    throw Error(diag::no_correlation_data, "{}: unable to correlate profile: could not find section ({})",
                file.path(), counters_section);
  }
  Probes found{{}, counters->size};
  const auto add = [&](Dwarf_Die& unit, Dwarf_Die& function, const Variable& variable,
                       const Variable& /*bitmap*/) {
    const std::string_view linkage_name = elf::text_of(function, DW_AT_linkage_name);
    found.probes.push_back(
        {variable.function,
         std::string(linkage_name.empty() ? elf::text_of(function, DW_AT_name) : linkage_name),
         file_of(unit, function), elf::number_of(function, DW_AT_decl_line).value_or(0), variable.hash,
         variable.address - counters->address, variable.size});
  };
  if (file.has_debug_info()) for_each_variable(file, *counters, add);
  if (found.probes.empty()) {
    throw Error(
        diag::no_correlation_data,
        "{}: unable to correlate profile: could not find any profile data metadata in correlated file",
        file.path());
  }
  return found;
}

bool Correlation::can_read(const elf::File& file, CorrelationKind kind, const RawImage& image) {
  return file.section(counters_section).value_or(elf::Section()).size == image.counters.size() &&
         (has_records(file, kind) || (kind != CorrelationKind::binary && file.has_debug_info()));
}

Correlation::Correlation(elf::File& file, CorrelationKind kind, const RawImage& image) : path_(file.path()) {
  const elf::Section counters = file.section(counters_section).value_or(elf::Section());
  if (counters.size != image.counters.size()) {
    throw Error(diag::wrong_binary, "the dump has {} bytes of counters, but {} has {}", image.counters.size(),
                path_, counters.size);
  }
  counters_address_ = counters.address;
  bitmap_address_ = file.section("__llvm_prf_bits").value_or(elf::Section()).address;
  if (has_records(file, kind)) {
    for (const std::string_view bytes : file.contents(records_section)) records_ += bytes;
    for (const std::string_view bytes : file.contents("__llvm_covnames")) names_ += bytes;
  } else if (kind != CorrelationKind::binary) {
    Writer names;
    for_each_variable(
        file, counters,
        [&](Dwarf_Die& /*unit*/, Dwarf_Die& /*function*/, const Variable& variable, const Variable& bitmap) {
          records_ += as_record(variable, bitmap, image.format);
          names.uleb128(variable.function.size());
          names.uleb128(0);
          names.bytes(variable.function);
        });
    names_ = names.take();
  }
  if (records_.empty() || records_.size() % image.format.fields.size != 0) {
    throw Error(diag::no_correlation_data, "{} has no correlation data that fits the dump", path_);
  }
}

void Correlation::complete(RawImage& image) const {
  image.format.is_correlated = true;
  image.records = records_;
  image.names = names_;
  image.counters_delta = counters_address_;
  image.bitmap_delta = bitmap_address_;
}

}  // namespace profuse::instr
