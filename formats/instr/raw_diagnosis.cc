#include "formats/instr/raw_diagnosis.h"

#include <absl/container/flat_hash_set.h>

#include "formats/common/name_section.h"
#include "formats/instr/value_block.h"

namespace profuse::diag {
constexpr Diagnostic mixed_compilers{"mixed-compilers",
                                     "the build is at fault, not the file: compile every instrumented object "
                                     "and static library, and link, with one compiler release"};
constexpr Diagnostic inconsistent_records{
    "inconsistent-records",
    "if every run gives this, the build is at fault, and may link instrumented objects from different "
    "compiler releases; "
    "if only some do, the file is damaged, so make it again or leave it out"};
constexpr Diagnostic interleaved_images{
    "interleaved-images",
    "if several processes write this file, put %p or %m in LLVM_PROFILE_FILE; "
    "otherwise a dump was cut short, and another was appended to it"};
}  // namespace profuse::diag

namespace profuse::instr {
namespace {

u64 magnitude(i64 distance) {
  return distance < 0 ? -static_cast<u64>(distance) : static_cast<u64>(distance);
}

// Returns whether the first out-of-range counter pointer looks like one of another raw version. The pointer
// is an address up to version 7, and a distance from its record after that. An address is near that of the
// names, and a distance is near zero.
bool has_pointer_of_other_version(const RawImage& image) {
  constexpr u64 largest_image = u64{1} << 30U;
  const RawFormat& format = image.format;
  for (size_t i = 0; i < image.record_count(); ++i) {
    if (static_cast<u64>(image.counter_offset(i)) < image.counters.size()) continue;
    const u64 pointer = format.pointer(image.record(i) + RecordFields::counter_pointer);
    const u64 as_distance = magnitude(format.distance(pointer));
    const u64 as_address = magnitude(format.distance(pointer - image.names_address));
    const auto [other, own] =
        format.version >= 8 ? std::pair(as_address, as_distance) : std::pair(as_distance, as_address);
    return pointer != 0 && other < std::min(own, largest_image);
  }
  return false;
}

// Returns whether some record starts off the grid of this version's record size. A record starts with the
// hash of a name, so searching for those hashes shows where the records really are.
bool has_record_of_other_size(const RawImage& image, const Limits& limits) try {
  MemoryBudget budget(limits);
  absl::flat_hash_set<u64> hashes;
  for (const std::string& name : read_names(image.reader(image.names, "the names section"), budget))
    hashes.insert(md5_hash(name));
  for (size_t offset = 0; offset < image.records.size(); offset += sizeof(u64)) {
    if (offset % image.format.fields.size != 0 &&
        hashes.contains(load<u64>(&image.records[offset], image.format.order)))
      return true;
  }
  return false;
} catch (const Error&) {
  return false;
}

bool is_in_records(const RawImage& image, Place place) {
  return place.unit == Place::Unit::offset &&
         place.number - image.place_of(image.records.data()).number < image.records.size();
}

// Returns whether the value blocks that start at offset `start` extend past offset `next`.
bool values_run_past(std::string_view file, size_t start, size_t next) try {
  Reader in = Reader(file).at(start, "value profile data");
  while (file.find_first_not_of('\0', in.place().number) < next) take_value_block(in);
  return in.place().number > next;
} catch (const Error&) {
  return false;
}

// Returns whether the image at `start`, going by its own sizes, extends past `next`, where another starts.
bool runs_past(std::string_view file, size_t start, size_t next) try {
  Reader in = Reader(file.substr(0, next)).at(start, "an image");
  read_raw_image(in, file);
  return values_run_past(file, in.place().number, next);
} catch (const Error& error) {
  return error.message().diagnostic == diag::truncated_file;
}

}  // namespace

Error diagnose_records(const RawImage& image, const Error& error, const Limits& limits) {
  const Message& symptom = error.message();
  if (symptom.diagnostic != diag::damaged_file || !is_in_records(image, symptom.place)) return error;
  Message message = symptom;
  message.diagnostic = diag::inconsistent_records;
  if (has_pointer_of_other_version(image) || has_record_of_other_size(image, limits)) {
    message.diagnostic = diag::mixed_compilers;
    message.cause += fmt::format(
        ": some records are not laid out as in raw version {}, so the program has objects from different "
        "compiler releases",
        image.format.version);
  }
  return Error(std::move(message));
}

std::optional<Error> find_interleaved_images(std::string_view file, const Message& symptom) {
  for (size_t start = 0, next = find_raw_magic(file, 1); next != std::string_view::npos;
       start = std::exchange(next, find_raw_magic(file, next + 1))) {
    // An image that starts between two value blocks is misread as the second block.
    const bool is_taken_for_values = symptom.place.number == next && symptom.diagnostic == diag::damaged_file;
    if (!is_taken_for_values && !runs_past(file, start, next)) continue;
    return Error(diag::interleaved_images, at_offset(next),
                 "another image starts inside the one at offset {:#x}, which is truncated or was written at "
                 "the same time",
                 start);
  }
  return std::nullopt;
}

}  // namespace profuse::instr
