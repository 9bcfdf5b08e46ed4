// Sets up the suspension's models from their settings.
#include "panter_dynamics/suspension/strut.hh"
#include "panter_dynamics/suspension/wishbones.hh"

namespace panter {

Struts::Struts(const PerWheel<StrutSettings>& settings, const Lanes& given_preload, double track) {
  // A lever scales both the force and the travel, so a rate scales with the ratio squared.
  const Lanes ratio = Lanes::Of(settings, &StrutSettings::motion_ratio);
  preload = given_preload;
  wheel_rate = Lanes::Of(settings, &StrutSettings::spring_rate) * ratio * ratio;
  anti_roll_rate = Lanes::Of(settings, &StrutSettings::anti_roll) / (track * track);
  bump_damping = Lanes::Of(settings, &StrutSettings::bump_damping) * ratio * ratio;
  rebound_damping = Lanes::Of(settings, &StrutSettings::rebound_damping) * ratio * ratio;
  max_travel = Lanes::Of(settings, &StrutSettings::travel);
  stop_length = Lanes::Of(settings, &StrutSettings::stop_length);
  stop_force = Lanes::Of(settings, &StrutSettings::stop_force);
}

Wishbones::Wishbones(const PerWheel<WishboneSettings>& settings)
    : linear(VectorsOf([&](int wheel) { return ToVector(settings[wheel].linear); })),
      quadratic(VectorsOf([&](int wheel) { return ToVector(settings[wheel].quadratic); })),
      cubic(VectorsOf([&](int wheel) { return ToVector(settings[wheel].cubic); })),
      max_travel(Lanes::Of(settings, &WishboneSettings::max_travel)) {}

}  // namespace panter
