// What an instrumentation profile of any encoding tells the job.
#pragma once

#include "formats/instr/record_list.h"
#include "stages/common/file_facts.h"

namespace profuse::instr {

// The respects in which profiles with these flags must agree with the others.
void add_traits(u64 flags, FileFacts& facts);

}  // namespace profuse::instr
