// Sets up the suspension's models from their settings.
#include "panter_dynamics/suspension/strut.hh"
#include "panter_dynamics/suspension/wishbones.hh"

namespace panter {

Strut::Strut(const StrutSettings& settings, double given_preload, double track) {
  // A lever scales both the force and the travel, so a rate scales with the ratio squared.
  const double ratio_squared = settings.motion_ratio * settings.motion_ratio;
  preload = given_preload;
  wheel_rate = settings.spring_rate * ratio_squared;
  anti_roll_rate = settings.anti_roll / (track * track);
  bump_damping = settings.bump_damping * ratio_squared;
  rebound_damping = settings.rebound_damping * ratio_squared;
  max_travel = settings.travel;
  stop_length = settings.stop_length;
  stop_force = settings.stop_force;
}

Wishbones::Wishbones(const WishboneSettings& settings)
    : linear(ToVector(settings.linear)),
      quadratic(ToVector(settings.quadratic)),
      cubic(ToVector(settings.cubic)),
      max_travel(settings.max_travel) {}

}  // namespace panter
