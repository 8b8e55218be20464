#include "stages/instr/inspect/description.h"

#include "formats/instr/text.h"
#include "tests/support/check.h"
#include "tests/support/raw_builder.h"

namespace profuse::testing {
namespace {

TEST_CASE("a description keeps the file's own order of records and values, which a merge forgets") {
  const Inspection file =
      describe_file(":ir\ng\n2\n1\n4\n1\n0\n1\n2\nrare:1\nusual:3\nf\n1\n2\n0\n0\ng\n2\n1\n5\n")
          .report.inspection;
  const instr::Description& profile = *file.described_as<instr::Description>();
  REQUIRE(profile.records.size() == 3);
  CHECK(profile.records[1].name == "f");
  CHECK(profile.records[2].counts.front() == 5);
  CHECK(profile.directory().name_of(profile.records[0].values.front().value) == "rare");
}

// The records as text, or else the messages.
std::string listing_of(const std::string& file, Contents contents) {
  const Outcome outcome = describe_file(file, contents);
  const auto* profile = outcome.report.inspection.described_as<instr::Description>();
  if (profile == nullptr) return outcome.said;
  const instr::Directory directory = profile->directory();
  std::string text;
  for (size_t i = 0; i < profile->records.size(); ++i)
    instr::write_text_record(text, profile->records[i], directory);
  return text;
}

TEST_CASE("an indexed profile that is read in batches is as one that is read in order") {
  Random random(1);
  const std::string sound =
      merge_files({raw_image(random_run(random_program("shown_function", 5000), random))}).output;
  const std::string expected = listing_of(sound, Contents::both);
  REQUIRE(
      describe_file(sound).report.inspection.described_as<instr::Description>()->records.batches().size() >
      2);
  CHECK((listing_of(sound, Contents::description) == expected));

  const auto table = load<u64>(&sound[32]);
  const auto with = [&](size_t offset, u64 word) {
    std::string file = sound;
    store<u64>(&file[offset], word);
    return file;
  };
  SUBCASE("with wrong offsets in the bucket array") {
    for (const u64 step : {u64{0}, u64{7}, u64{100}, saturated}) {
      std::string file = sound;
      for (u64 i = 0; i < load<u64>(&sound[table]); ++i) store<u64>(&file[table + 16 + 8 * i], i * step);
      CHECK((listing_of(file, Contents::description) == expected));
    }
  }
  SUBCASE("with a wrong number of entries, or a damaged entry") {
    const size_t name = sound.find("shown_function", table / 2);
    for (const std::string& file :
         {with(table + 8, 4999), with(table + 8, 5001), with(name - 8, saturated)}) {
      const std::string said = listing_of(file, Contents::description);
      CHECK(said.size() < 1000);
      CHECK(said == listing_of(file, Contents::both));
    }
  }
}

}  // namespace
}  // namespace profuse::testing
