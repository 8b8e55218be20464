// lcov tracefiles: text with one record on each line, no escapes and no magic number.
//
//   TN:name                        the test name of the sections that follow
//   SF:path   KF:path              opens a section. Its records may come in any order, and a key may repeat.
//   VER:text                       2.0: the version of the source file
//   FN:start,[end,]name            the end is from 2.0
//   FNDA:count,name
//   FNL:group,start[,end]          2.2: these two say what FN and FNDA do
//   FNA:group,count,name
//   BRDA:line,[e|f][U]block,label,taken
//                                  `taken` is a count, or - if the branch was never evaluated. The label is
//                                  a number, or from 2.0 any text. e is an exception (2.0), f a fall-through
//                                  (2.5) and U unreachable (2.5).
//   BA:line,state                  Bazel's next branch of the line: 0 not evaluated, 1 not taken, 2 taken
//   MCDC:line,[U]size,t|f,count,index,text
//                                  2.3: one outcome of one condition of a group
//   DA:line,count[,checksum]
//   LF LH FNF FNH BRF BRH MCF MCH  found and hit. They are often wrong, so they are computed again.
//   end_of_record
//
// Blank lines and those that start with # may come anywhere.
#pragma once

#include "formats/common/limits.h"
#include "formats/lcov/pending_names.h"
#include "formats/lcov/section.h"

namespace profuse::lcov {

// How far the start of a file looks like a tracefile.
enum class Likeness : u8 { none, no_record, one_record, two_records };
Likeness likeness_of(std::string_view bytes);

// Walks over the lines between the sections. Errors have the line's number.
class SectionFinder {
 public:
  SectionFinder(std::string_view file, const Limits& limits);

  // Moves past the next SF line, and returns false if there is none.
  bool open_next();
  [[nodiscard]] std::string_view path() const { return path_; }
  // The name in the last TN line since the section before.
  [[nodiscard]] std::optional<std::string_view> test_name() const { return test_name_; }
  [[nodiscard]] u64 line() const { return line_; }

  // The rest of the file, of which the open section's body is the start.
  [[nodiscard]] std::string_view rest() const { return rest_; }

  // A body ends with the word end_of_record.
  struct Extent {
    size_t size = 0;
    u64 lines = 0;
  };
  // Throws an Error if the section has no end.
  [[nodiscard]] Extent find_end() const;
  // Moves past a body. Returns false, and does not move, if its last line goes on.
  bool close(Extent body);

 private:
  const Limits* limits_;
  std::string_view rest_;
  std::string_view path_;
  std::optional<std::string_view> test_name_;
  u64 line_ = 0;
};

// A number in a body that differs from one run of a program to the next.
struct Field {
  enum class Kind : u8 { calls, taken, state, outcome, executions, summary };

  u32 offset = 0;
  u32 size = 0;
  u32 record = 0;  // its place in the section's list for that kind
  Kind kind = Kind::summary;
};

struct Body {
  // In the file's order, and with no counts. A fingerprint's line counts from the SF line, which is 0.
  Section records;
  std::vector<Field> fields;
  std::optional<std::string_view> next_test_name;  // if it has a TN line
  bool claims_lines = false;                       // its LF is above 0
};

// Checks a whole body, counts included. `text` is a part of `file`.
Body read_body(std::string_view text, std::string_view file, const Limits& limits, const Intern& intern);

}  // namespace profuse::lcov
