// Chooses the instruction set for the fast engine's steps, when the program runs.
#pragma once

#include "panter_dynamics/engine/multibody.hh"

namespace panter {

/// The two functions that take most of the time, compiled for one instruction set.
struct InstructionSet {
  const char* name;
  decltype(&Step) step;
  decltype(&Integrate) integrate;
};

/// This is in a shared library of its own. If it were linked with the scalar code, the linker could
/// give that code the AVX2 copy of an inline function, and older processors would crash.
[[gnu::visibility("default")]] extern const InstructionSet kAvx2;

/// Returns the sets that this build has and this processor can run, from the slowest.
inline std::vector<InstructionSet> AvailableInstructionSets() {
  std::vector<InstructionSet> sets{{"scalar", &Step, &Integrate}};
#ifdef PANTER_HAS_AVX2_LIBRARY
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) sets.push_back(kAvx2);
#endif
  return sets;
}

}  // namespace panter
