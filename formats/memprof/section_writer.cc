#include <algorithm>
#include <numeric>

#include <absl/container/flat_hash_map.h>

#include "formats/common/hash_table.h"
#include "formats/common/lazy_pieces.h"
#include "formats/memprof/section.h"

namespace profuse::memprof {
namespace {

// The distinct frames, and each stack as their indexes, outermost first.
struct NumberedStacks {
  explicit NumberedStacks(const Profile& profile) {
    absl::flat_hash_map<Frame, u32> indexes;
    for (const auto& [stack, sites] : profile.stacks) {
      std::vector<u32>& numbered = stacks.emplace_back(stack.size());
      std::ranges::transform(stack, numbered.rbegin(), [&](const Frame& frame) {
        const auto [known, is_new] = indexes.try_emplace(frame, frames.size());
        if (is_new) frames.push_back(frame);
        return known->second;
      });
    }
  }

  std::vector<Frame> frames;
  std::vector<std::vector<u32>> stacks;
};

// The stacks in the radix encoding; see section.h. The array is built backwards, each stack from its
// outermost frame to its depth word, so that a stack can refer to one that was added before it.
struct RadixArray {
  explicit RadixArray(const std::vector<std::vector<u32>>& stacks) : starts(stacks.size()) {
    std::vector<size_t> order(stacks.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](size_t a, size_t b) { return stacks[a] > stacks[b]; });
    std::vector<u32> positions;  // of the frames of the last stack
    for (std::span<const u32> last; const size_t i : order) {
      const std::span<const u32> stack = stacks[i];
      positions.resize(std::ranges::mismatch(stack, last).in1 - stack.begin());
      if (!positions.empty()) words.push_back(positions.back() - size());
      for (const u32 frame : stack.subspan(positions.size())) {
        positions.push_back(size());
        words.push_back(frame);
      }
      starts[i] = size();
      words.push_back(static_cast<u32>(stack.size()));
      last = stack;
    }
    std::ranges::reverse(words);
    for (u32& start : starts) start = size() - 1 - start;
  }
  [[nodiscard]] u32 size() const { return static_cast<u32>(words.size()); }

  std::vector<u32> words;
  std::vector<u32> starts;  // of each stack
};

void write_frame(Writer& out, const Frame& frame) {
  out.write<u64>(frame.function);
  out.write<u32>(frame.line_offset);
  out.write<u32>(frame.column);
  out.write<u8>(frame.is_inline ? 1 : 0);
}

class SectionWriter {
 public:
  SectionWriter(const Profile& profile, u32 version, u64 offset, ForEach for_each)
      : profile_(&profile), version_(version), offset_(offset), for_each_(for_each), numbered_(profile) {}

  Pieces write() {
    head_.write<u64>(version_);
    head_.zeros(sizeof(u64) * (version_ == 2 ? 5 : version_));
    if (version_ >= 4) write_summary();
    head_.write<u64>(profile_->schema.count());
    for (size_t i = 0; i < fields.size(); ++i) {
      if (profile_->schema[i]) head_.write<u64>(i + 1);
    }
    if (version_ == 2) {
      write_with_tables();
    } else {
      write_with_radix_array();
    }
    body_.insert(body_.begin(), head_.take());
    return std::move(body_);
  }

 private:
  [[nodiscard]] u64 here() const { return offset_ + head_.size() + total_size(body_); }
  void note_offset(u64 offset) { head_.patch<u64>(sizeof(u64) * ++offsets_noted_, offset); }

  void write_summary() {
    const Summary summary = summarise(profile_->stacks);
    head_.write<u32>(6);
    for (const u64 field : {summary.contexts, summary.cold_contexts, u64{0}, summary.largest_cold_size,
                            summary.largest_other_size, u64{0}}) {
      head_.write<u64>(field);
    }
  }

  // Readers treat the keys of frames and stacks as opaque, so they are simply numbered from 1.
  void write_with_tables() {
    const auto keys_for = [](size_t count) {
      std::vector<u64> keys(count);
      std::iota(keys.begin(), keys.end(), 1);
      return keys;
    };
    write_records([](Writer& out, size_t stack) { out.write<u64>(stack + 1); });
    note_offset(here());
    write_table(keys_for(numbered_.frames.size()), true,
                [&](size_t i, Writer& out) { write_frame(out, numbered_.frames[i]); });
    note_offset(here());
    write_table(keys_for(numbered_.stacks.size()), false, [&](size_t i, Writer& out) {
      std::for_each(numbered_.stacks[i].rbegin(), numbered_.stacks[i].rend(),
                    [&](u32 frame) { out.write<u64>(frame + 1); });
    });
  }

  void write_with_radix_array() {
    for (const Frame& frame : numbered_.frames) write_frame(head_, frame);
    const RadixArray radix(numbered_.stacks);
    note_offset(here());
    for (const u32 word : radix.words) head_.write<u32>(word);
    note_offset(here());
    write_records([&](Writer& out, size_t stack) { out.write<u32>(radix.starts[stack]); });
    if (version_ < 4 || profile_->data.empty()) return;
    note_offset(here());
    body_.push_back(write_data_access(profile_->data, profile_->compresses_names));
  }

  template <class WriteStack>
  void write_records(const WriteStack& write_stack) {
    const std::map<Guid, Record> records = records_of(*profile_);
    std::vector<u64> functions;
    functions.reserve(records.size());
    for (const auto& [function, record] : records) functions.push_back(function);
    write_table(functions, true, [&](size_t i, Writer& out) {
      const Record& record = records.at(functions[i]);
      out.write<u64>(record.allocations.size());
      for (const auto& [stack, block] : record.allocations) {
        write_stack(out, stack);
        write_block(out, *block);
      }
      out.write<u64>(record.calls.size());
      for (const auto& [stack, callees] : record.calls) {
        write_stack(out, stack);
        if (version_ < 4) continue;
        out.write<u64>(callees->size());
        for (const Guid callee : *callees) out.write<u64>(callee);
      }
    });
  }

  void write_block(Writer& out, const Block& block) const {
    for (size_t i = 0; i < fields.size(); ++i) {
      if (!profile_->schema[i]) continue;
      if (fields[i].width == 4) out.write<u32>(static_cast<u32>(block.values[i]));
      if (fields[i].width == 8) out.write<u64>(static_cast<u64>(block.values[i]));
    }
  }

  // Appends a hash table, and stores the offset of its bucket array in the header.
  template <class WriteData>
  void write_table(const std::vector<u64>& keys, bool has_key_size, const WriteData& write_data) {
    // An item's size is known only once it has been written, so the items are written first, and then copied.
    constexpr size_t items_in_a_part = 512;
    Pieces written((keys.size() + items_in_a_part - 1) / items_in_a_part);
    std::vector<std::vector<HashTableItem>> parts(written.size());
    std::vector<size_t> starts(keys.size());
    for_each_(parts.size(), [&](size_t part) {
      Writer out;
      for (size_t i = part * items_in_a_part; i < std::min(keys.size(), (part + 1) * items_in_a_part); ++i) {
        starts[i] = out.size();
        out.write<u64>(keys[i]);
        if (has_key_size) out.write<u64>(sizeof(u64));
        const size_t size_field = out.size();
        out.write<u64>(0);
        out.write<u64>(keys[i]);
        write_data(i, out);
        out.patch<u64>(size_field, out.size() - size_field - 2 * sizeof(u64));
        parts[part].push_back({keys[i], out.size() - starts[i], static_cast<u32>(part), static_cast<u32>(i)});
      }
      written[part] = out.take();
    });
    const HashTableWriter table(std::move(parts), here(), for_each_);
    const auto copy = [&](std::span<const HashTableItem> ahead, Writer& out) {
      const HashTableItem& item = ahead.front();
      out.bytes(std::string_view(written[item.part]).substr(starts[item.index], item.size));
    };
    note_offset(table.bucket_array_offset());
    append(body_, make_all({table.piece_count(), [&](size_t i) { return table.piece(i, copy); }}, for_each_));
  }

  const Profile* profile_;
  u32 version_;
  u64 offset_;
  ForEach for_each_;
  NumberedStacks numbered_;
  Writer head_;
  Pieces body_;
  size_t offsets_noted_ = 0;
};

}  // namespace

Pieces write_section(const Profile& profile, u32 version, u64 offset, ForEach for_each) {
  return SectionWriter(profile, version, offset, for_each).write();
}

}  // namespace profuse::memprof
