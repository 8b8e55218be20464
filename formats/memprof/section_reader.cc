#include <absl/container/flat_hash_map.h>

#include "formats/common/hash_table.h"
#include "formats/memprof/section.h"

namespace profuse::diag {
constexpr Diagnostic obsolete_heap_section{"obsolete-heap-section", "merge the raw dumps instead"};
}  // namespace profuse::diag

namespace profuse::memprof {
namespace {

// Stacks share frames in the file but not in memory, so their expansion is bounded. Real profiles come to
// under one frame for each byte of the file.
constexpr u64 max_frames_for_each_byte = 16;

Frame frame_at(const char* bytes) {
  return {load<u64>(bytes), load<u32>(bytes + 8), load<u32>(bytes + 12), bytes[16] != 0};
}

// Marks the non-default fields as unknown if they are all zero. A full schema is filled with zeros where the
// inputs lacked a field, and those zeros must not count as minima.
void forget_filler(Block& block) {
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!default_schema[i] && block.values[i] != 0) return;
  }
  block.known &= default_schema;
}

class SectionReader {
 public:
  SectionReader(std::string_view file, u64 offset, MemoryBudget& budget)
      : file_(file), in_(file_.at(offset, "the heap profile")), budget_(&budget) {}

  Section read() {
    const Place place = in_.place();
    section_.version = in_.read<u64>("the MemProf version");
    if (section_.version < oldest_section_version || section_.version > newest_section_version) {
      // Version 0 has no version word, and starts with an offset instead.
      const bool is_old = section_.version < oldest_section_version || section_.version > place.number;
      throw Error(is_old ? diag::obsolete_heap_section : diag::unknown_version, place,
                  "the heap profile is in {}; profuse reads MemProf 2, 3 and 4",
                  is_old ? "MemProf version 0 or 1" : fmt::format("MemProf version {}", section_.version));
    }
    if (section_.version == 2) {
      read_with_tables();
    } else {
      read_with_radix_array();
    }
    return std::move(section_);
  }

 private:
  Reader next_offset(const char* what) { return file_.at(in_.read<u64>("the heap profile's header"), what); }

  void read_with_tables() {
    const Reader record_buckets = next_offset("the heap records");
    const Reader frame_items = next_offset("the frames");
    const Reader frame_buckets = next_offset("the frames");
    const Reader stack_items = next_offset("the stacks");
    const Reader stack_buckets = next_offset("the stacks");
    read_schema();
    read_table(frame_items, frame_buckets, true, [&](u64 key, Reader data) {
      frames_by_key_[key] = frame_at(data.bytes(frame_size, "a frame").data());
    });
    read_table(stack_items, stack_buckets, false,
               [&](u64 key, Reader data) { stacks_by_key_[key] = data.rest(); });
    read_table(in_, record_buckets, true, [&](Guid function, Reader data) { read_record(function, data); });
  }

  void read_with_radix_array() {
    const Reader radix = next_offset("the stacks");
    const Reader record_items = next_offset("the heap records");
    const Reader record_buckets = next_offset("the heap records");
    u64 data_offset = 0;
    if (section_.version >= 4) {
      data_offset = in_.read<u64>("the heap profile's header");
      in_.array(in_.read<u32>("the heap summary"), sizeof(u64), "the heap summary");
    }
    read_schema();
    frames_ = in_.up_to(radix, "the frames");
    radix_ = radix.up_to(record_items, "the stacks");
    read_table(record_items, record_buckets, true,
               [&](Guid function, Reader data) { read_record(function, data); });
    if (data_offset == 0) return;
    Reader data = file_.at(data_offset, "the data accesses");
    section_.profile.data = read_data_access(data, *budget_);
    section_.end = std::max(section_.end, data.place().number);
  }

  void read_schema() {
    Schema& schema = section_.profile.schema.reset();
    for (u64 count = in_.read<u64>("the schema"); count > 0; --count) {
      const Place place = in_.place();
      const u64 index = in_.read<u64>("the schema") - 1;
      if (index >= fields.size() || schema[index]) {
        throw Error(diag::unknown_flag, place, "the heap profile's field {} is unknown or repeated",
                    index + 1);
      }
      schema.set(index);
      stored_fields_.push_back(index);
      block_size_ += fields[index].width;
    }
  }

  template <class Item>
  void read_table(Reader items, Reader buckets, bool has_key_size, const Item& item) {
    HashTableReader(items, buckets).read([&](Reader& in) {
      in.bytes(has_key_size ? 16 : 8, "an item's hash");
      const u64 size = in.read<u64>("an item's length");
      const u64 key = in.read<u64>("an item's key");
      item(key, in.within(in.bytes(size, "an item"), "its item"));
    });
    section_.end = std::max(section_.end, buckets.place().number);
  }

  void read_record(Guid function, Reader& in) {
    for (u64 count = in.read<u64>("the number of allocation sites"); count > 0; --count) {
      Sites& sites = read_site(in, function, false);
      Block block;
      const char* next = in.bytes(block_size_, "an allocation site").data();
      for (const size_t index : stored_fields_) next = block.read(index, next);
      forget_filler(block);
      sites.allocations[function].add(block);
    }
    for (u64 count = in.read<u64>("the number of call sites"); count > 0; --count) {
      std::set<Guid>& callees = read_site(in, function, true).calls[function];
      for (u64 known = section_.version >= 4 ? in.read<u64>("a call site") : 0; known > 0; --known) {
        callees.insert(in.read<u64>("a callee"));
      }
    }
    if (!in.empty()) throw damaged(in.place(), "{} bytes follow the end of a heap record", in.rest().size());
  }

  Sites& read_site(Reader& in, Guid function, bool is_call) {
    const Place place = in.place();
    const u64 reference =
        section_.version == 2 ? in.read<u64>("a stack's key") : in.read<u32>("a stack's index");
    auto& stacks = section_.profile.stacks;
    const auto [known, is_new] = positions_.try_emplace(reference, stacks.size());
    if (is_new) {
      stacks.emplace_back(section_.version == 2 ? stack_by_key(reference, place) : stack_at(reference, place),
                          Sites());
      frames_made_ += stacks.back().first.size();
      if (frames_made_ > max_frames_for_each_byte * file_.rest().size()) {
        throw damaged(place, "the stacks come to {} frames, in a file of {} bytes", frames_made_,
                      file_.rest().size());
      }
    }
    section_.sites.push_back({function, static_cast<u32>(known->second), is_call});
    return stacks[known->second].second;
  }

  Stack stack_by_key(u64 key, Place place) {
    const auto stored = stacks_by_key_.find(key);
    if (stored == stacks_by_key_.end()) throw damaged(place, "no stack has the key {:#x}", key);
    budget_->take(stored->second.size() / sizeof(u64) * sizeof(Frame));
    Stack stack;
    for (Reader keys = file_.within(stored->second, "its stack"); !keys.empty();) {
      const auto frame = frames_by_key_.find(keys.read<u64>("a frame's key"));
      if (frame == frames_by_key_.end())
        throw damaged(keys.place(), "no frame has the key before this point");
      stack.push_back(frame->second);
    }
    return stack;
  }

  Stack stack_at(u64 index, Place place) {
    const auto word = [&](u64 at) {
      if (at >= radix_.size() / 4) throw damaged(place, "this stack leads outside the array of stacks");
      return load<u32>(&radix_[4 * at]);
    };
    u32 depth = word(index++);
    if (depth > radix_.size() / 4) throw damaged(place, "this stack leads outside the array of stacks");
    budget_->take(u64{depth} * sizeof(Frame));
    Stack stack;
    for (stack.reserve(depth); depth > 0; --depth, ++index) {
      if (static_cast<i32>(word(index)) < 0) index += (u64{1} << 32U) - word(index);
      const u64 frame = word(index);
      if (frame >= frames_.size() / frame_size)
        throw damaged(place, "this stack has frame {}, which is out of range", frame);
      stack.push_back(frame_at(&frames_[frame * frame_size]));
    }
    return stack;
  }

  Reader file_;
  Reader in_;
  MemoryBudget* budget_;
  Section section_;
  std::vector<size_t> stored_fields_;
  u64 block_size_ = 0;
  std::string_view frames_;
  std::string_view radix_;
  absl::flat_hash_map<u64, Frame> frames_by_key_;
  absl::flat_hash_map<u64, std::string_view> stacks_by_key_;
  absl::flat_hash_map<u64, size_t> positions_;  // from a stack's key or index to its position in the profile
  u64 frames_made_ = 0;
};

}  // namespace

Section read_section(std::string_view file, u64 offset, MemoryBudget& budget) {
  return SectionReader(file, offset, budget).read();
}

}  // namespace profuse::memprof
