// Every format, cut at every length and with each byte changed in turn.
#include "tests/support/check.h"
#include "tests/support/specimens.h"

namespace profuse::testing {
namespace {

MergeOptions skipping(const Specimen& specimen) {
  MergeOptions options = specimen.options();
  options.failure_policy.mode = FailureMode::all;
  return options;
}

std::vector<Specimen> plain_and_compressed() {
  std::vector<Specimen> all = specimens();
  for (const Compression compression : compressions) {
    all.push_back({"", fmt::format("compression {}", static_cast<int>(compression)),
                   compress(compression, "1 f 0 1 g 0 0 7\n")});
  }
  return all;
}

// Returns the positions of the files that are refused, and checks that those leave no trace in a merge.
std::set<size_t> refused_among(const std::vector<Weighted>& files, const Specimen& good) {
  std::set<size_t> refused;
  std::vector<Weighted> mixed;
  for (const auto& [input, file] : merge_files(files, skipping(good)).report.statistics.skipped) {
    if (file.id == "object-changed") continue;  // it is sound, but the others outvote it
    refused.insert(file_of(input));
    mixed.push_back(files[file_of(input)]);
  }
  // Between bad files, so that they meet the same caches and sums.
  mixed.insert(mixed.begin() + static_cast<i64>(mixed.size() / 2), good.bytes);
  mixed.push_back(good.bytes);
  const Outcome expected = merge_files({good.bytes, good.bytes}, good.options());
  REQUIRE_MESSAGE(!expected.output.empty(), expected.said);
  const bool is_same = merge_files(mixed, skipping(good)).output == expected.output;
  CHECK(is_same);
  return refused;
}

TEST_CASE("a cut binary file is refused, except where it is a whole one, and a cut text does no harm") {
  for (const Specimen& specimen : plain_and_compressed()) {
    INFO(specimen.name);
    std::vector<Weighted> cuts;
    cuts.reserve(specimen.bytes.size());
    for (size_t size = 0; size < specimen.bytes.size(); ++size)
      cuts.emplace_back(specimen.bytes.substr(0, size));
    const std::set<size_t> refused = refused_among(cuts, specimen);
    for (size_t size = 0; size < cuts.size(); ++size) {
      INFO("cut at ", size);
      if (!specimen.is_text) CHECK(refused.contains(size) != specimen.whole_at.contains(size));
      if (!refused.contains(size)) take_through_stages(cuts[size].bytes);
    }
  }
}

TEST_CASE("a changed byte does no harm") {
  for (const Specimen& specimen : plain_and_compressed()) {
    INFO(specimen.name);
    std::vector<Weighted> changed(specimen.bytes.size(), specimen.bytes);
    for (size_t i = 0; i < changed.size(); ++i)
      changed[i].bytes[i] = static_cast<char>(changed[i].bytes[i] ^ (i % 2 == 0 ? 0x81 : 0x04));
    const std::set<size_t> refused = refused_among(changed, specimen);
    CHECK(!refused.empty());
    // The working set is most of an AutoFDO specimen, and any bytes are right there.
    const size_t end = specimen.decoder == "gcov" ? *specimen.whole_at.rbegin() : changed.size();
    for (size_t i = 0; i < end; ++i) {
      if (!refused.contains(i)) take_through_stages(changed[i].bytes);
    }
  }
}

TEST_CASE("a name past the limit is refused in every format that has names") {
  for (const Specimen& specimen : specimens()) {
    if (specimen.decoder.starts_with("heap") || specimen.name.starts_with("MemProf") ||
        specimen.decoder == "partial" || specimen.is_gcda || specimen.name == "extbinary with contexts") {
      continue;
    }
    INFO(specimen.name);
    MergeOptions options;
    options.limits.name_length = 0;
    CHECK(merge_files({specimen.bytes}, options).said == Has("--max-name-length"));
  }
}

}  // namespace
}  // namespace profuse::testing
