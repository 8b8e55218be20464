#include "pipeline/store/shrinker.h"

#include <fcntl.h>

#include "formats/common/text.h"
#include "pipeline/families.h"
#include "pipeline/mergers.h"
#include "stages/read/loader.h"
#include "stages/write/output.h"

namespace profuse::collect {

Shrinker::Shrinker(Path folder) : folder_(std::move(folder)) {
  for (const Path& path : entries_of(folder_ / "bases")) {
    if (const std::optional<u64> number = parse_number(path.filename().native()))
      bases_[*number] = Loader().load(path).bytes;
  }
}

u64 Shrinker::size() const {
  u64 size = 0;
  for (const auto& [number, base] : bases_) size += base.size();
  return size;
}

// Dumps of one program have nearly the same size. A file that cannot be read is left for the merge to report.
std::optional<std::string> Shrinker::encode(const Path& file, u64 size) {
  const auto nearest = std::ranges::min_element(bases_, {}, [&](const auto& base) {
    return std::max<u64>(base.second.size(), size) - std::min<u64>(base.second.size(), size);
  });
  if (nearest == bases_.end()) return std::nullopt;
  delta::Encoder encoder(nearest->second, nearest->first, size);
  const Descriptor in(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  while (const ssize_t count = read_some(in.number(), piece_.data(), piece_.size())) {
    if (count < 0 || !encoder.add({piece_.data(), static_cast<size_t>(count)})) return std::nullopt;
    size -= static_cast<u64>(count);
  }
  return size == 0 ? std::optional(encoder.take()) : std::nullopt;
}

// A base is synced, since many files depend on it. A delta is not, as the dump that it replaces was not.
bool Shrinker::add_base(const Path& file, u64 size) {
  constexpr size_t max_bases = 8;
  if (bases_.size() == max_bases) return false;
  Pieces bytes(1);
  try {
    bytes.front() = Loader().load(file).bytes;
  } catch (const Error&) {
    return false;
  }
  if (bytes.front().size() != size ||
      recognise(all_families(), bytes.front()).claim.kind != Claim::Kind::raw_dump)
    return false;
  Changes changes;
  changes.make_directories(folder_ / "bases");
  changes.sync();
  Output(folder_ / "bases" / std::to_string(bases_.size())).commit(bytes);
  bases_.emplace(bases_.size(), std::move(bytes.front()));
  return true;
}

void Shrinker::shrink(const Path& file) {
  constexpr u64 smallest_file = u64{64} << 10U;
  constexpr u64 largest_file = u64{32} << 20U;
  const u64 size = file_size(file);
  if (size < smallest_file || size > largest_file) return;
  std::optional<std::string> shrunk = encode(file, size);
  if (!shrunk && add_base(file, size)) shrunk = encode(file, size);
  if (!shrunk) return;
  const Path temporary = folder_ / "delta";
  {
    const Descriptor out(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE));
    if (!out.is_open() || !write_all(out.number(), *shrunk)) throw cannot("write it", temporary, errno);
  }
  if (::rename(temporary.c_str(), file.c_str()) != 0) throw cannot("replace it", file, errno);
}

void Shrinker::restore(const Path& file) const {
  std::string whole;
  try {
    if (bases_.empty() || !delta::base_number_of(load_head(file))) return;
    delta::Decoder decoder;
    whole = expand(Loader().load(file).bytes, decoder);
  } catch (const Error&) {
    return;  // it is kept as it is
  }
  Output(folder_ / "whole").commit({whole});
  std::filesystem::rename(folder_ / "whole", file);
}

std::string_view Shrinker::expand(std::string_view bytes, delta::Decoder& decoder) const {
  const std::optional<u64> number = delta::base_number_of(bytes);
  if (!number) return bytes;
  if (!bases_.contains(*number)) throw damaged({}, "the base of this delta is missing");
  return decoder.apply(bytes, bases_.at(*number));
}

}  // namespace profuse::collect
