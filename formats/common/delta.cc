#include "formats/common/delta.h"

#include "formats/common/compare.h"
#include "formats/common/reader.h"

namespace profuse::delta {
namespace {

constexpr std::string_view delta_magic = "\x89PRODIFF";

size_t end_of_difference(std::string_view file, std::string_view base) {
  for (size_t offset = 0; offset + sizeof(u64) <= std::min(file.size(), base.size()); offset += sizeof(u64)) {
    if (load<u64>(&file[offset]) == load<u64>(&base[offset])) return offset;
  }
  return file.size();
}

}  // namespace

Encoder::Encoder(std::string_view base, u64 base_number, u64 file_size) : base_(base), file_size_(file_size) {
  out_.bytes(delta_magic);
  out_.write<u64>(base_number);
  out_.write<u64>(file_size);
}

bool Encoder::add(std::string_view piece) {
  const auto take_bytes = [&](size_t size) {
    base_.remove_prefix(std::min(size, base_.size()));
    return std::exchange(piece, piece.substr(size)).substr(0, size);
  };
  while (distance_ += take_bytes(common_prefix(piece, base_)).size(), !piece.empty()) {
    const std::string_view run = take_bytes(end_of_difference(piece, base_));
    out_.uleb128(std::exchange(distance_, 0));
    out_.uleb128(run.size());
    out_.bytes(run);
  }
  return out_.size() <= file_size_ / 2;
}

std::optional<u64> base_number_of(std::string_view bytes) {
  if (!bytes.starts_with(delta_magic) || bytes.size() < delta_magic.size() + sizeof(u64)) return std::nullopt;
  return load<u64>(&bytes[delta_magic.size()]);
}

std::string_view Decoder::apply(std::string_view bytes, std::string_view base) {
  Reader in(bytes);
  in.bytes(delta_magic.size() + sizeof(u64), "the header");
  const auto size = in.read<u64>("the header");
  if (size > base.size() + bytes.size()) throw damaged(in.place(), "the delta is too short for its file");
  if (std::exchange(base_, base.data()) != base.data()) changed_ = {{0, base.size()}};
  file_.resize(std::max<u64>(size, base.size()));
  for (const auto& [offset, length] : changed_) {
    if (offset < base.size()) base.copy(&file_[offset], length, offset);
  }
  changed_.clear();
  for (u64 done = 0; !in.empty();) {
    const u64 distance = in.uleb128("a distance");
    const std::string_view run = in.bytes(in.uleb128("a length"), "a run");
    if (distance > size - done || run.size() > size - done - distance)
      throw damaged(in.place(), "a run of the delta lies outside its file");
    changed_.emplace_back(done + distance, run.size());
    done += distance + run.copy(&file_[done + distance], run.size());
  }
  return {file_.data(), size};
}

}  // namespace profuse::delta
