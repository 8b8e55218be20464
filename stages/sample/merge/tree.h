// Merging one call tree into another.
#pragma once

#include "formats/sample/profile.h"

namespace profuse::sample {

// What two counts with one key become.
enum class Rule : u8 { add, largest };

// Orders a body's own lists and leaves each key once, if they have grown enough to repay it.
void tidy(Body& body, Rule rule = Rule::add);

// Does so at every depth, whatever was done to the keys.
void combine(Body& root, Rule rule = Rule::add);

// The result may have a key twice until it is combined.
void absorb(Function& sum, Function&& other);

// Multiplies the counts and totals at every depth.
void multiply(Body& root, u64 factor);

}  // namespace profuse::sample
