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
  } else if constexpr (kIsVector<Type>) {
    AppendToKey(key, value.size());
    for (const auto& item : value) AppendToKey(key, item);
  } else {
    key.append(reinterpret_cast<const char*>(&value), sizeof value);
  }
}

/// Returns `Part(arguments...)`, and keeps it alive in `owner`. If a part was recently made from
/// equal arguments, that one is returned.
template <typename Part, typename... Arguments>
const Part& SharedPart(SharedParts& owner, const Arguments&... arguments) {
  constexpr std::size_t kCacheSize = 64;
  thread_local ByName<std::shared_ptr<const Part>> cache;
  std::string key;
  (AppendToKey(key, arguments), ...);
  if (cache.size() == kCacheSize) cache.clear();
  std::shared_ptr<const Part>& part = cache[key];
  if (!part) part = std::make_shared<const Part>(arguments...);
  owner.push_back(part);
  return *part;
}

PerWheel<Corner> MakeCorners(SharedParts& owner, const VehicleSettings& settings,
                             const PerWheel<MassProperties>& wheels) {
  const auto make = [&](int i) {
    const CornerSettings& corner = settings.corners[i];
    const double step = settings.timing.step;
    return Corner{&SharedPart<Wheel>(owner, corner.wheel, wheels[i], step, settings.driver.gravity),
                  &SharedPart<Driveline>(owner, corner.driveline, wheels[i].inertia(1, 1), step),
                  Strut(corner.strut, corner.preload, settings.driver.geometry.track),
                  Wishbones(corner.wishbones), ToVector(corner.kingpin)};
  };
  return {make(0), make(1), make(2), make(3)};
}

}  // namespace

Wheel::Wheel(const WheelSettings& settings, const MassProperties& body, double step,
             double given_gravity)
    : mass(body.mass),
      uses_gazebo_contact(settings.tyre.model == TyreModel::kContact),
      carcass(settings, step),
      transient_slip(settings, body.inertia(1, 1) / (settings.radius * settings.radius)),
      sinkage(settings),
      soil_shear{transient_slip.equivalent_mass, settings.axle.width},
      rotor{settings.excess_inertia},
      rut_spacing(Rut::kSpacing * settings.wheelbase),
      hub_offset(ToVector(settings.hub_offset)),
      gravity(given_gravity) {}

VehicleModel::VehicleModel(const VehicleSettings& settings, const MassProperties& chassis_body,
                           const PerWheel<MassProperties>& wheels)
    : chassis(chassis_body),
      corners(MakeCorners(shared_parts, settings, wheels)),
      chassis_contact(
          SharedPart<ChassisShape>(shared_parts, settings.chassis, settings.footprint_height),
          chassis_body, settings.chassis.ground_friction),
      battery(settings.battery),
      traction_control{settings.traction},
      drag_factor(settings.driver.drag_factor),
      mass(settings.driver.mass),
      max_steering_rate(settings.driver.steering.max_rate),
      bounding_radius(std::max(chassis_contact.BoundingRadius(), corners[0].kingpin.norm()) +
                      2 * corners[0].wheel->carcass.radius) {}

VehicleState::VehicleState(const VehicleModel& model) : battery(model.battery.InitialState()) {
  for (int i = 0; i < 4; ++i) {
    drivelines[i].motor = model.corners[i].driveline->motor.InitialState();
  }
}

}  // namespace panter
