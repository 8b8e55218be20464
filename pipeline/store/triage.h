// Tells what a file of a spool is: by its first bytes before it is claimed, and by what a merge made of it.
#pragma once

#include "pipeline/report.h"
#include "pipeline/store/disk.h"

namespace profuse::collect {

struct FirstLook {
  bool may_be_profile = false;
  std::string_view stray_family{};  // its family, if that is one of strays
};

// Whether to try to merge the file. One that was named on the command line gets the benefit of any doubt.
// Throws an Error if it cannot be read.
FirstLook look_at(const Path& path, Choice choice, bool was_named);

// Returns the family's trait, if the files that have a magic number and are no strays agree on one.
Traits family_by_magic(std::span<const Input> files);

// What a job made of one file, or of the members of one archive.
struct Outcome {
  [[nodiscard]] bool has_fault(const Diagnostic& kind) const;
  [[nodiscard]] const Message* missing_binary() const;

  bool is_merged = false;
  bool is_cut = false;
  std::vector<Message> faults;
  std::vector<std::string> reasons;  // for people, with the names of members; a cut comes last
};

// Returns one outcome for each input of the job, which must have listed its merged files.
std::vector<Outcome> outcomes_in(const Report& report);

enum class Verdict : u8 {
  merged,
  partly_merged,  // an archive of which some members were left out
  cut_archive,    // its sender will send it again, so none of its members may count
  lacks_binary,   // it may be merged whole once an option names its binary
  bad_profile,
  other_kind,  // a good profile that the store cannot hold
  no_profile,
};

// A delta may be judged no profile. Only a private spool has any, and there that is set aside too.
Verdict judge(const Path& file, const Outcome& outcome, const Traits& store);

}  // namespace profuse::collect
