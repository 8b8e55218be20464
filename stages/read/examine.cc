#include "stages/read/examine.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "stages/common/parallel.h"

namespace profuse {
namespace {

Examined examine(const std::string& path) {
  if (path == standard_stream) return {status_of(path, STDIN_FILENO)};
  struct stat status{};
  if (::lstat(path.c_str(), &status) != 0) return {};
  if (S_ISLNK(status.st_mode)) return {status_of(path, STDIN_FILENO), true};
  Examined examined{status};
  if (S_ISDIR(status.st_mode)) std::tie(examined.entries, examined.failure) = read_directory(path);
  return examined;
}

}  // namespace

void for_each_examined(size_t count, const std::function<const std::string*(size_t)>& path_of,
                       const std::function<void(size_t, Examined)>& visit) {
  constexpr size_t most_ahead = 1024;
  constexpr size_t grain = 8;
  for (size_t first = 0; first < count; first += most_ahead) {
    const size_t last = std::min(count, first + most_ahead);
    std::vector<std::pair<size_t, const std::string*>> wanted;
    for (size_t i = first; i < last; ++i) {
      if (const std::string* path = path_of(i)) wanted.emplace_back(i, path);
    }
    std::vector<Examined> results(wanted.size());
    parallel_for_batches(wanted.size(), grain, [&](size_t begin, size_t end) {
      for (size_t k = begin; k < end; ++k) results[k] = examine(*wanted[k].second);
    });
    for (size_t i = first, k = 0; i < last; ++i)
      visit(i, k < wanted.size() && wanted[k].first == i ? std::move(results[k++]) : Examined());
  }
}

}  // namespace profuse
