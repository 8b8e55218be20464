// For --trust-build-id: the files that have been checked in full, which vouch for later files like them.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "stages/common/file_facts.h"
#include "stages/instr/decode/layout.h"

namespace profuse::instr {

// The outline of one checked file.
class Outline {
 public:
  explicit Outline(u64 file_size) : size_(file_size) {}

  // Call it for each image that has records, in order.
  void add(const RawImage& image, const std::shared_ptr<const Layout>& layout);

  // Returns the parts of a file that can differ between runs, apart from addresses.
  [[nodiscard]] std::vector<ByteRange> ranges_that_vary() const;
  // Returns the layout of the file's `index`th image, or null if its header or build id is not the outline's,
  // or the layout is no longer cached.
  [[nodiscard]] std::shared_ptr<const Layout> layout_of(size_t index, const RawImage& image) const;
  [[nodiscard]] size_t image_count() const { return images_.size(); }

 private:
  struct Image {
    RawFormat format;
    std::vector<u64> header;
    std::string binary_ids;
    std::weak_ptr<const Layout> layout;
  };

  u64 size_;
  std::vector<Image> images_;
  std::vector<ByteRange> constant_;
};

ByteRange range_of(std::string_view section, const RawImage& image);

// Safe to use from any thread.
class Outlines {
 public:
  // Both look only at the file's size and its head. A file with no build id there has no outline.
  void add(std::string_view file, Outline outline);
  std::shared_ptr<const Outline> find(std::string_view file);

 private:
  std::mutex mutex_;
  std::map<std::pair<u64, std::string>, std::shared_ptr<const Outline>> by_size_and_ids_;
};

}  // namespace profuse::instr
