// Merging one call tree into another.
#pragma once

#include "formats/sample/profile.h"

namespace profuse::sample {

// How two counts with one key are combined.
enum class Rule : u8 { add, largest };

// Sorts a body's counts and callees and combines equal keys, but only if a list has grown enough to repay the
// work.
void tidy(Body& body, Rule rule = Rule::add);

// Sorts the lists and combines equal keys at every depth, unconditionally, so the keys may have been changed.
void combine(Body& root, Rule rule = Rule::add);

// Adds `other` to `sum`. The result may have a key twice until combine() is called.
void absorb(Function& sum, Function&& other);

// Multiplies the counts and totals at every depth.
void multiply(Body& root, u64 factor);

}  // namespace profuse::sample
