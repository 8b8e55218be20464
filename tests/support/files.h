// Scratch files, compressed or not, and whole merges over them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "pipeline/graph.h"
#include "stages/read/decompress.h"

namespace profuse::testing {

inline constexpr std::array compressions = {Compression::zstd, Compression::gzip, Compression::bzip2,
                                            Compression::xz};

std::string compress(Compression compression, std::string_view bytes);
std::string read_file(const std::filesystem::path& path);

// A directory that goes when the test ends.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  Scratch(Scratch&&) = delete;
  Scratch& operator=(Scratch&&) = delete;
  ~Scratch();

  [[nodiscard]] std::string path(const std::string& name = "") const { return root_ / name; }
  // Makes the directories too, and returns the path.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::string write(const std::string& name, std::string_view bytes) const;

 private:
  std::filesystem::path root_;
};

// The diagnostics' texts and hints, one on each line.
std::string all_said(const std::vector<DiagnosticGroup>& diagnostics);

struct Outcome {
  Report report;
  std::string output;  // empty if none was written
  std::string said;
};

struct Weighted {
  Weighted(std::string file_bytes, u64 file_weight = 1)  // NOLINT(google-explicit-constructor)
      : bytes(std::move(file_bytes)), weight(file_weight) {}

  std::string bytes;
  u64 weight;
};

inline MergeOptions one_thread() {
  MergeOptions options;
  options.threads = 1;
  return options;
}

// Runs the whole graph over files with these contents. If the options name an output, every file gets that
// name.
Outcome merge_files(const std::vector<Weighted>& files, MergeOptions options = {});

// Reads one instrumentation profile as `show` does. The description is null if that fails.
Outcome describe_file(const std::string& file, Contents contents = Contents::description,
                      unsigned threads = 0);

// A partial merge of one profile, on the day with this number.
std::string on_day(u64 number, const std::string& profile);

// The text of the Error that `action` throws, or "no error".
template <class Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace profuse::testing
