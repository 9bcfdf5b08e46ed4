// The result of the two friction models: that of hard ground, and that of soil.
#pragma once

#include "panter_dynamics/simd/vectors.hh"

namespace panter {

struct TreadForce {
  /// The ground's force on the tread (N): longitudinal, then lateral.
  Array2L force{0, 0};
  /// The fraction of the greatest possible force that is in use.
  Lanes grip_used = 0;
};

}  // namespace panter
