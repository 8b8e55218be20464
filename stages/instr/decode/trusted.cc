#include "stages/instr/decode/trusted.h"

namespace profuse::instr {
namespace {

// What the header says, without the addresses that move from run to run.
std::vector<u64> describe_header(const RawImage& image) {
  std::vector<u64> fields = {image.format.version >= 8 ? image.counters_delta : 0,
                             image.bitmap.empty() ? 0 : image.bitmap_delta};
  for (const std::string_view section : {image.records, image.counters, image.bitmap, image.uniform_counters,
                                         image.names, image.vtables, image.vtable_names}) {
    const auto [first, end] = range_of(section, image);
    fields.insert(fields.end(), {first, end});
  }
  return fields;
}

std::optional<std::pair<u64, std::string>> outline_key(std::string_view file) try {
  Reader in(file);
  const RawImage image = read_raw_image(in, file);
  if (image.binary_ids.empty() || range_of(image.binary_ids, image).end > skimmed_head) return std::nullopt;
  return std::pair(file.size(), std::string(image.binary_ids));
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace

ByteRange range_of(std::string_view section, const RawImage& image) {
  const auto first = static_cast<u64>(section.data() - image.file.data());
  return {first, first + section.size()};
}

void Outline::add(const RawImage& image, const std::shared_ptr<const Layout>& layout) {
  images_.push_back({image.format, describe_header(image), std::string(image.binary_ids), layout});
  constant_.push_back(range_of(image.records, image));
  constant_.push_back({range_of(image.names, image).first, range_of(image.vtable_names, image).end});
}

// A gap of less than a page is not worth a call of its own.
std::vector<ByteRange> Outline::ranges_that_vary() const {
  std::vector<ByteRange> ranges = {{0, size_}};
  for (const auto [first, end] : constant_) {
    if (end - first < skimmed_head) continue;
    ranges.back().end = first;
    ranges.push_back({end, size_});
  }
  return ranges;
}

std::shared_ptr<const Layout> Outline::layout_of(size_t index, const RawImage& image) const {
  if (index >= images_.size()) return nullptr;
  const Image& known = images_[index];
  const bool is_like = image.format == known.format && describe_header(image) == known.header &&
                       image.binary_ids == known.binary_ids;
  return is_like ? known.layout.lock() : nullptr;
}

void Outlines::add(std::string_view file, Outline outline) {
  std::optional key = outline_key(file);
  if (!key) return;
  const std::scoped_lock lock(mutex_);
  by_size_and_ids_[std::move(*key)] = std::make_shared<const Outline>(std::move(outline));
}

std::shared_ptr<const Outline> Outlines::find(std::string_view file) {
  const std::optional key = outline_key(file);
  if (!key) return nullptr;
  const std::scoped_lock lock(mutex_);
  const auto found = by_size_and_ids_.find(*key);
  return found != by_size_and_ids_.end() ? found->second : nullptr;
}

}  // namespace profuse::instr
