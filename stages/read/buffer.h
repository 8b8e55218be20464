// Memory for a file's bytes, reused from file to file. Unlike a vector, it never initialises the bytes that
// are about to be written, asks for huge pages when it is large, grows without copying, and returns freed
// memory to the system at once.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

namespace profuse {

class Buffer {
 public:
  [[nodiscard]] std::string_view view() const { return {data_.get(), size_}; }
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] size_t capacity() const { return data_ ? data_.get_deleter().size : 0; }
  void clear() { size_ = 0; }

  // The unused part: write into it, then say how much with `grew`.
  [[nodiscard]] char* room() { return data_.get() + size_; }
  [[nodiscard]] size_t room_size() const { return capacity() - size_; }
  void grew(size_t bytes) { size_ += bytes; }

  // Makes the unused part at least this large, keeping the contents.
  void make_room(size_t bytes);
  // Leaves the buffer empty, and returns the owner of what it held.
  std::shared_ptr<const void> hand_over() {
    size_ = 0;
    return std::move(data_);
  }
  void free() {
    data_.reset();
    size_ = 0;
  }

  std::function<void(size_t bytes)> before_growing;

 private:
  struct Unmap {
    void operator()(char* data) const;
    size_t size;
  };
  using Pages = std::unique_ptr<char, Unmap>;

  static Pages map(size_t size, size_t alignment);

  Pages data_;
  size_t size_ = 0;
};

}  // namespace profuse
