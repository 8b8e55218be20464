#include "formats/memprof/block.h"

#include <algorithm>

#include "formats/common/counts.h"

namespace profuse::memprof {
namespace {

constexpr u128 widest = ~u128{0};

u128 largest_of(const Field& format) { return (u128{1} << 8U * format.width) - 1; }

u128 weighted_sum(u128 sum, u128 value, u64 weight) {
  if (weight != 1) value = value > widest / weight ? widest : value * weight;
  return sum > widest - value ? widest : sum + value;
}

// value * part / whole, rounded down, for a part of at most 32 bits that is no larger than the whole.
u128 share_of(u128 value, u128 part, u128 whole) {
  while (whole >> 96U != 0) {
    whole >>= 1U;
    value >>= 1U;
  }
  return value / whole * part + value % whole * part / whole;
}

}  // namespace

void Block::add(const Block& other, u64 weight) {
#pragma GCC unroll 27
  for (size_t i = 0; i < fields.size(); ++i) {
    switch (fields[i].rule) {
      case Rule::sum: values[i] = weighted_sum(values[i], other.values[i], weight); break;
      case Rule::most: values[i] = std::max(values[i], other.values[i]); break;
      case Rule::least:
        if (other.known[i]) values[i] = known[i] ? std::min(values[i], other.values[i]) : other.values[i];
        break;
      case Rule::junk: break;
    }
  }
  known |= other.known;
  histogram.resize(std::max(histogram.size(), other.histogram.size()));
  for (size_t i = 0; i < other.histogram.size(); ++i) add_to(histogram[i], other.histogram[i], weight);
}

void Block::set_count(u64 count) {
  const u128 old_count = values[field::count];
  if (count == narrow(old_count) || count == 0 || old_count == 0 || old_count > saturated) return;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].rule != Rule::sum || values[i] == 0) continue;
    const u128 of_remainder = (values[i] % old_count * count + old_count / 2) / old_count;
    values[i] = std::max<u128>(weighted_sum(of_remainder, values[i] / old_count, count), 1);
  }
}

bool Block::fit(const Schema& written) {
  const u128 count = values[field::count];
  u128 scaled = std::min(count, largest_of(fields[field::count]));
  bool overflows = false;
  for (size_t i = 0; i < fields.size(); ++i) {
    const u128 largest = largest_of(fields[i]);
    if (!written[i] || values[i] <= largest) continue;
    overflows = true;
    if (i != field::count) scaled = std::min(scaled, count / (values[i] / largest + 1));
  }
  if (!overflows) return false;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].rule == Rule::sum && count > 0)
      values[i] = share_of(values[i], std::max<u128>(scaled, 1), count);
    values[i] = std::min(values[i], largest_of(fields[i]));
  }
  return true;
}

bool Block::is_cold() const {
  constexpr float sparse = 0.05F;  // accesses to a byte in a second
  constexpr float long_lived = 200'000;
  const auto average = [&](size_t total) {
    return static_cast<float>(values[total]) / static_cast<float>(values[field::count]);
  };
  return values[field::count] > 0 && average(field::total_lifetime_density) / 100 < sparse &&
         average(field::total_lifetime) >= long_lived;
}

}  // namespace profuse::memprof
