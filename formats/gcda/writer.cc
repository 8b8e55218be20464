#include "formats/gcda/writer.h"

#include "formats/common/counts.h"
#include "formats/common/writer.h"

namespace profuse::gcda {
namespace {

class ObjectWriter {
 public:
  explicit ObjectWriter(Object& object)
      : object_(&object),
        version_(object.shape.version),
        out_(object.is_little_endian ? std::endian::little : std::endian::big) {}

  WrittenFile write() {
    const Shape& shape = object_->shape;
    const bool is_clang = object_->is_written_as_clang();
    for (const u32 word : {magic, version_.word, object_->stamp}) out_.write<u32>(word);
    if (version_.has_checksum()) out_.write<u32>(shape.checksum);
    if (!is_clang) write_summary();
    for (size_t function = 0; function < shape.functions.size(); ++function) write_function(function);
    if (is_clang) write_summary();
    out_.zeros(is_clang ? 8 : 4);
    result_.bytes = out_.take();
    return std::move(result_);
  }

 private:
  template <class Body>
  void write_record(u32 tag, const Body& write_body) {
    out_.write<u32>(tag);
    out_.write<u32>(0);
    const size_t start = out_.size();
    write_body();
    out_.patch<u32>(start - 4, static_cast<u32>((out_.size() - start) / unit_));
  }

  void write_summary() {
    const auto capped = [&](u64 sum) {
      result_.has_capped_summary |= sum > largest_in_summary;
      return static_cast<u32>(std::min(sum, largest_in_summary));
    };
    const bool is_old = version_.major() < oldest_gcc;
    write_record(is_old ? program_summary_tag : summary_tag, [&] {
      if (is_old) out_.zeros(8);
      out_.write<u32>(capped(object_->runs));
      if (!is_old) out_.write<u32>(capped(object_->sum_max));
    });
  }

  void write_function(size_t index) {
    const Shape& shape = object_->shape;
    const Function& function = shape.functions[index];
    write_record(function_tag, [&] {
      if (function.is_placeholder != 0) return;
      for (const u32 word : {function.ident, function.line_checksum, function.cfg_checksum})
        out_.write<u32>(word);
    });
    if (function.is_placeholder != 0) return;
    for (size_t record = index * shape.kinds.size(); const Kind kind : shape.kinds) {
      holds(kind) == Holds::sites ? write_sites(record, kind) : write_counters(record, kind);
      ++record;
    }
  }

  void write_counter(u64 value) {
    out_.write<u32>(static_cast<u32>(value));
    out_.write<u32>(static_cast<u32>(value >> 32U));
  }

  u64 capped(u64 count) {
    result_.has_capped_count |= count > largest_count;
    return std::min(count, largest_count);
  }

  void write_counters(size_t record, Kind kind) {
    const std::span<const u64> counters = object_->counters_of(record);
    const u32 size = 8 * object_->shape.sizes[record];
    if (omits_zeros_ && std::ranges::all_of(counters, [](u64 counter) { return counter == 0; })) {
      out_.write<u32>(tag_of(kind));
      out_.write<u32>(-(size / unit_));
      return;
    }
    write_record(tag_of(kind), [&] {
      if (counters.empty()) out_.zeros(size);
      for (const u64 counter : counters)
        write_counter(holds(kind) == Holds::counts ? capped(counter) : counter);
    });
  }

  void write_sites(size_t record, Kind kind) {
    write_record(tag_of(kind), [&] {
      for (Site& site : object_->sites_of(record)) write_site(site);
    });
  }

  // GCC sorts the values in the same way before it uses them.
  void write_site(Site& site) {
    constexpr size_t most_values = 32;
    fold(site);
    std::vector<Site::Value>& values = site.values;
    std::ranges::sort(values, std::greater(), [](const Site::Value& value) {
      return std::pair(value.count, static_cast<i64>(value.value));
    });
    const size_t fixed = version_.fixed_values();
    const size_t kept = fixed != 0 ? fixed : std::min(values.size(), most_values);
    const bool is_majority_vote = fixed == 1;
    if (is_majority_vote) {
      for (size_t i = 1; i < values.size(); ++i)
        values[0].count -= std::min(values[0].count, values[i].count);
    }
    const bool has_lost_values = site.has_lost_values || (values.size() > kept && !is_majority_vote);
    const u64 total = has_lost_values ? -capped(site.total) : capped(site.total);
    values.resize(kept);
    if (!is_majority_vote) write_counter(total);
    if (fixed == 0) write_counter(kept);
    for (const auto [value, count] : values) {
      write_counter(value);
      write_counter(capped(count));
    }
    if (is_majority_vote) write_counter(total);
  }

  Object* object_;
  Version version_;
  u32 unit_ = version_.length_unit();
  bool omits_zeros_ = object_->omits_zeros();
  Writer out_;
  WrittenFile result_;
};

}  // namespace

WrittenFile write(Object object) { return ObjectWriter(object).write(); }

}  // namespace profuse::gcda
