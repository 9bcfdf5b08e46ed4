// The only name that the AVX2 library exports. That library has its own copies of the two
// functions.
#include "panter_dynamics/engine/instruction_sets.hh"

const panter::InstructionSet panter::kAvx2{"avx2", &Step, &Integrate};
