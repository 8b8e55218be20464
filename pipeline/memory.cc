#include "pipeline/memory.h"

#include <array>

#include <fcntl.h>

#include "formats/common/text.h"
#include "pipeline/host.h"

namespace profuse::diag {
constexpr Diagnostic result_too_large{"result-too-large",
                                      "raise --max-memory, or merge fewer programs at once"};
}  // namespace profuse::diag

namespace profuse {

MemoryPlan::MemoryPlan(const MergeOptions& options, size_t threads)
    : limit(options.max_memory ? *options.max_memory : usable_memory()),
      budgets{std::min(options.budgets.shared_cache, limit / 8),
              std::min(options.budgets.local_sums, limit / 8 / threads)},
      file_limit{options.expansion_limit, limit / 2},
      limits(options.limits),
      kept_buffers(limit / 8 / threads),
      lent_buffers(limit / 4) {
  limits.memory = std::min(limits.memory, file_limit.memory);
}

MemoryWatch::MemoryWatch(u64 limit)
    : limit_(limit), statistics_(::open("/proc/self/statm", O_RDONLY | O_CLOEXEC)) {}

void MemoryWatch::check() const {
  // The fields count pages: total size, resident, and resident but backed by files. The others are not used.
  std::array<char, 128> text{};
  const ssize_t size = ::pread(statistics_.number(), text.data(), text.size(), 0);
  const std::vector<std::string_view> fields =
      split({text.data(), static_cast<size_t>(std::max<ssize_t>(size, 0))}, " ");
  if (fields.size() < 3) return;
  const u64 pages = parse_number(fields[1]).value_or(0) - parse_number(fields[2]).value_or(0);
  if (pages * static_cast<u64>(::getpagesize()) <= limit_) return;
  throw Error(diag::result_too_large,
              "the merged profile does not fit in the {} of memory allowed; nothing was written",
              in_units(limit_))
      .fatal();
}

}  // namespace profuse
