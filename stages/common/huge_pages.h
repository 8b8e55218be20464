// Huge pages for the heap. A large program's result is millions of small objects, and with small pages a
// third of the time goes into page faults and misses of the TLB.
#pragma once

#include <cstddef>

namespace profuse {

// From now on the heap grows in huge pages. Each arena may then take two megabytes more, and far more
// addresses.
void prefer_huge_pages() noexcept;

// The program's operator new calls this with each block that it returns.
void advise_on_block(void* block, std::size_t size) noexcept;

}  // namespace profuse
