// Sets up a vehicle's model from its settings.
#include "panter_dynamics/vehicle/model.hh"

namespace panter {
namespace {

/// Appends bytes to `key` that are equal only for equal values.
template <typename Type>
void AppendToKey(std::string& key, const Type& value) {
  if constexpr (kHasFields<Type>) {
    Type::ForEachField([&](const char*, auto field) { AppendToKey(key, value.*field); });
  } else if constexpr (kIsOptional<Type>) {
    AppendToKey(key, value.has_value());
    if (value) AppendToKey(key, *value);
  } else if constexpr (kIsMap<Type>) {
    AppendToKey(key, value.size());
    for (const auto& [name, item] : value) AppendToKey(key.append(name).append(1, '\0'), item);
  } else if constexpr (kIsVector<Type> || kIsArray<Type>) {
    AppendToKey(key, value.size());
    for (const auto& item : value) AppendToKey(key, item);
  } else {
    key.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
}

/// Returns `Part(arguments...)`, and keeps it alive in `owner`. If a part was recently made from
/// equal arguments, that one is returned.
template <typename Part, typename... Arguments>
const Part* SharedPart(SharedParts& owner, const Arguments&... arguments) {
  constexpr std::size_t kCacheSize = 64;
  thread_local ByName<std::shared_ptr<const Part>> cache;
  std::string key;
  (AppendToKey(key, arguments), ...);
  if (cache.size() == kCacheSize) cache.clear();
  std::shared_ptr<const Part>& part = cache[key];
  if (!part) part = std::make_shared<const Part>(arguments...);
  owner.push_back(part);
  return part.get();
}

PerWheel<double> SpinInertias(const PerWheel<MassProperties>& wheels) {
  return {wheels[0].inertia(1, 1), wheels[1].inertia(1, 1), wheels[2].inertia(1, 1),
          wheels[3].inertia(1, 1)};
}

}  // namespace

Wheels::Wheels(const WheelSettings& settings, const Lanes& spin_inertia, double step,
               double given_gravity)
    : uses_gazebo_contact(settings.tyre.model == TyreModel::kContact),
      rut_spacing(Ruts::kSpacing * settings.wheelbase),
      gravity(given_gravity),
      rotor{settings.excess_inertia},
      mass(Lanes::Of(settings.axles, &AxleSettings::mass)),
      hub_offset(VectorsOf([&](int wheel) { return ToVector(settings.hub_offsets[wheel]); })),
      carcass(settings, step),
      transient_slip(settings, spin_inertia / (settings.radius * settings.radius)),
      sinkage(settings),
      soil_shear{transient_slip.equivalent_mass, sinkage.width} {}

VehicleModel::VehicleModel(const VehicleSettings& settings, const MassProperties& chassis_body,
                           const PerWheel<MassProperties>& wheel_bodies)
    : wheels(*SharedPart<Wheels>(shared_parts, settings.wheels, SpinInertias(wheel_bodies),
                                 settings.timing.step, settings.driver.gravity)),
      driveline(*SharedPart<Driveline>(shared_parts, settings.driveline, SpinInertias(wheel_bodies),
                                       settings.timing.step)),
      suspension(*SharedPart<Suspension>(shared_parts, settings.suspension,
                                         settings.driver.geometry.track)),
      chassis(chassis_body),
      chassis_contact(
          *SharedPart<ChassisShape>(shared_parts, settings.chassis, settings.footprint_height),
          chassis_body, settings.chassis.ground_friction),
      battery(settings.battery),
      traction_control{settings.traction},
      drag_factor(settings.driver.drag_factor),
      mass(settings.driver.mass),
      max_steering_rate(settings.driver.steering.max_rate),
      bounding_radius(std::max(chassis_contact.BoundingRadius(), suspension.kingpin.norm()[0]) +
                      2 * wheels.carcass.radius) {}

Suspension::Suspension(const SuspensionSettings& settings, double track)
    : struts(settings.struts, settings.preloads, track),
      wishbones(settings.wishbones),
      kingpin(VectorsOf([&](int wheel) { return ToVector(settings.kingpins[wheel]); })) {}

VehicleState::VehicleState(const VehicleModel& model)
    : driveline{model.driveline.motor.InitialState()}, battery(model.battery.InitialState()) {}

}  // namespace panter
