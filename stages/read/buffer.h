// Memory for a file's bytes, used again for file after file. Unlike a vector it never fills what it is about
// to be given, and a large one asks for huge pages.
#pragma once

#include <cstdlib>
#include <memory>
#include <string_view>

namespace profuse {

class Buffer {
 public:
  [[nodiscard]] std::string_view view() const { return {data_.get(), size_}; }
  [[nodiscard]] size_t size() const { return size_; }
  void clear() { size_ = 0; }

  // The unused part: write into it, then say how much with `grew`.
  [[nodiscard]] char* room() { return data_.get() + size_; }
  [[nodiscard]] size_t room_size() const { return capacity_ - size_; }
  void grew(size_t bytes) { size_ += bytes; }

  // Makes the unused part at least this large, keeping the contents.
  void make_room(size_t bytes);

 private:
  struct Free {
    void operator()(char* data) const { std::free(data); }
  };

  std::unique_ptr<char, Free> data_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace profuse
