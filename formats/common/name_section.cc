#include "formats/common/name_section.h"

#include <algorithm>

#include "formats/common/writer.h"

namespace profuse {
namespace {

constexpr char name_separator = '\1';

}  // namespace

void NameChunk::append_names(Inflated& storage, std::vector<std::string_view>& names) const {
  std::string_view text = payload;
  if (stream) {
    storage = stream->inflate();
    text = storage.view();
  }
  const size_t before = names.size();
  while (!text.empty()) {
    const std::string_view name = text.substr(0, text.find(name_separator));
    if (!name.empty()) names.push_back(name);
    // Even after compression, each name that differs from its neighbours takes at least a byte.
    if (names.size() - before > payload.size()) {
      throw damaged(place, "a chunk of {} bytes holds more names than it has bytes", payload.size());
    }
    text.remove_prefix(std::min(name.size() + 1, text.size()));
  }
}

std::vector<NameChunk> read_name_chunks(Reader section, MemoryBudget& budget) {
  std::vector<NameChunk> chunks;
  for (section.skip_zeros(); !section.empty(); section.skip_zeros()) {
    NameChunk& chunk = chunks.emplace_back();
    chunk.place = section.place();
    const char* start = section.rest().data();
    const u64 plain_size = section.uleb128("the names' size");
    const u64 compressed_size = section.uleb128("the names' compressed size");
    chunk.payload = section.bytes(compressed_size != 0 ? compressed_size : plain_size, "a chunk of names");
    chunk.whole = {start, section.rest().data()};
    if (compressed_size != 0)
      chunk.stream.emplace(chunk.payload, plain_size, chunk.place, "the names", budget);
  }
  return chunks;
}

std::vector<std::string> read_names(Reader section, MemoryBudget& budget) {
  std::vector<std::string> names;
  for (const NameChunk& chunk : read_name_chunks(section, budget)) {
    Inflated storage;
    std::vector<std::string_view> texts;
    chunk.append_names(storage, texts);
    names.insert(names.end(), texts.begin(), texts.end());
  }
  return names;
}

std::string write_names(const std::vector<std::string_view>& names, bool compresses) {
  if (names.empty()) return {};
  std::string text;
  for (const std::string_view name : names) (text += name) += name_separator;
  text.pop_back();
  const std::string stream = compresses ? zlib_deflate(text) : "";
  Writer out;
  out.uleb128(text.size());
  out.uleb128(stream.size());
  out.bytes(compresses ? stream : text);
  return out.take();
}

}  // namespace profuse
