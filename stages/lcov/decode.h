// Checks a tracefile, and finds each section's layout and counts.
#pragma once

#include "stages/common/first_file.h"
#include "stages/lcov/decode/layout.h"
#include "stages/lcov/decode/names.h"

namespace profuse::lcov {

struct DecodedSection {
  SourceName source{};
  const Name* test_name = nullptr;
  u64 first_line = 0;  // that of its SF; 0 in a partial merge
  std::shared_ptr<const Layout> layout{};
  Hits hits{};
};

using DecodedFile = std::vector<DecodedSection>;

// One thread's guess for each path: the layout that it had in the thread's last file. A guess that holds
// needs no lock.
struct Predictions {
  struct Source {
    SourceName name;
    std::shared_ptr<const Layout> layout;
  };

  [[nodiscard]] size_t memory() const { return by_path.capacity() * sizeof(*by_path.begin()); }

  absl::flat_hash_map<std::string_view, Source, TextHash, std::equal_to<>> by_path;  // as the files spell it
};

// Safe to use from any thread.
class Decoder {
 public:
  Decoder(const Naming& naming, const FamilyContext& context);

  DecodedFile decode(const InputFile& input, Predictions& predictions, FileFacts& facts);
  // For when no thread decodes any more. The names stay valid.
  void forget_layouts() { layouts_.clear(); }

 private:
  // A section that no prediction matched.
  struct Miss {
    size_t section = 0;
    std::string_view path;
    std::string_view body;
    u64 lines = 0;
  };

  DecodedFile read_tracefile(std::string_view file, Predictions& predictions);
  Predictions::Source& predict(std::string_view path, Predictions& predictions);
  void find_layout(const Miss& miss, std::string_view file, DecodedSection& section);
  void name_tests(DecodedFile& sections, std::span<const std::optional<std::string_view>> names_before) const;

  Limits limits_;
  NamePool pool_;
  Intern intern_;
  Namer namer_;
  DecodeCache<Layout> layouts_;
  FirstFile first_file_;
};

Claim claim(std::string_view bytes);

}  // namespace profuse::lcov
