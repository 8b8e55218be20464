#include "formats/common/text_sort.h"

#include <array>

#include "formats/common/grouping.h"
#include "formats/common/prefetch.h"

namespace profuse {
namespace {

// A most-significant-digit sort, whose digits are seven bytes of a text and a byte that says how many are
// left.
class TextSorter {
 public:
  struct Entry {
    u64 digit = 0;
    const char* text = nullptr;
    u32 size = 0;
    u32 number = 0;
  };

  static constexpr size_t too_few = 8;

  TextSorter(const TextOrder& order, ForEach for_each) : order_(&order), for_each_(for_each) {}

  // The texts are the same before `offset`.
  void sort(std::span<Entry> entries, size_t offset) const {
    // The depth is bounded, so that names which differ only far from their start cannot exhaust the stack.
    constexpr size_t max_offset = 64 * digit_size;
    if (entries.size() <= too_few || offset > max_offset) {
      compare(entries);
      return;
    }
    load_digits(entries, offset);
    if (!std::ranges::is_sorted(entries, {}, &Entry::digit)) std::ranges::sort(entries, {}, &Entry::digit);
    const std::vector<std::span<Entry>> tasks = split(entries);
    const auto sort_runs = [&](size_t task) {
      for_each_run(tasks[task], have_one_digit, [&](std::span<Entry> run) {
        if (static_cast<u8>(run[0].digit) > digit_size) {
          sort(run, offset + digit_size);
        } else {
          compare(run);
        }
      });
    };
    (tasks.size() > 1 ? for_each_ : serial_for)(tasks.size(), sort_runs);
  }

 private:
  static constexpr size_t digit_size = 7;

  static bool have_one_digit(const Entry& a, const Entry& b) { return a.digit == b.digit; }

  static void load_digits(std::span<Entry> entries, size_t offset) {
    constexpr size_t ahead = 16;
    for (size_t i = 0; i < entries.size(); ++i) {
      if (i + ahead < entries.size()) prefetch(entries[i + ahead].text + offset);
      const std::string_view rest(entries[i].text + offset, entries[i].size - offset);
      std::array<char, sizeof(u64)> bytes{};
      if (rest.size() > digit_size) std::copy_n(rest.data(), bytes.size(), bytes.data());
      if (rest.size() <= digit_size) std::ranges::copy(rest, bytes.data());
      entries[i].digit =
          (load<u64>(bytes.data(), std::endian::big) & ~u64{0xff}) | std::min(rest.size(), digit_size + 1);
    }
  }

  // Into stretches of whole runs.
  static std::vector<std::span<Entry>> split(std::span<Entry> entries) {
    constexpr size_t entries_in_a_task = 2048;
    std::vector<std::span<Entry>> tasks;
    while (!entries.empty()) {
      size_t size = std::min(entries_in_a_task, entries.size());
      while (size < entries.size() && have_one_digit(entries[size - 1], entries[size])) ++size;
      tasks.push_back(entries.first(size));
      entries = entries.subspan(size);
    }
    return tasks;
  }

  void compare(std::span<Entry> entries) const {
    std::ranges::sort(entries, [&](const Entry& a, const Entry& b) {
      const auto order = std::string_view(a.text, a.size) <=> std::string_view(b.text, b.size);
      return order != 0 ? order < 0 : order_->is_before(a.number, b.number);
    });
  }

  const TextOrder* order_;
  ForEach for_each_;
};

}  // namespace

void sort_by_text(std::span<u32> numbers, const TextOrder& order, ForEach for_each) {
  if (numbers.size() <= TextSorter::too_few) {
    std::ranges::sort(numbers, std::cref(order.is_before));
    return;
  }
  std::vector<TextSorter::Entry> entries(numbers.size());
  for (size_t i = 0; i < numbers.size(); ++i) {
    const std::string_view text = order.text_of(numbers[i]).substr(0, std::numeric_limits<u32>::max());
    entries[i] = {0, text.data(), static_cast<u32>(text.size()), numbers[i]};
  }
  TextSorter(order, for_each).sort(entries, 0);
  std::ranges::transform(entries, numbers.begin(), &TextSorter::Entry::number);
}

std::vector<u32> sorted_by_text(size_t count, const TextOrder& order, ForEach for_each) {
  std::vector<u32> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  sort_by_text(numbers, order, for_each);
  return numbers;
}

}  // namespace profuse
