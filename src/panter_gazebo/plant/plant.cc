#include "plant/plant.hh"

namespace panter {

Plant::Plant(Ecm& ecm, Entity entity, const Figures& figures)
    : chassis(ecm, ignition::gazebo::Model(entity).CanonicalLink(ecm)),
      probe(ecm, ignition::gazebo::Model(entity).CanonicalLink(ecm)),
      battery(figures),
      ground_(figures),
      hull_(figures, chassis.Body()),
      drag_factor_(figures.Number("drag_factor")),
      max_steering_rate_(figures.Number("steering_rate")),
      engine_has_ground_(figures.Text("tyre_model") == "contact") {
  ignition::gazebo::Model model(entity);
  for (int i = 0; i < 4; ++i) {
    wheels.emplace_back(ecm, model, figures, i);
    strut_joints.emplace_back(ecm, model, figures.Words("strut_joints").at(i));
    struts_.emplace_back(figures, i);
    kingpins_.push_back(figures.Vector("kingpins", i));
  }
  for (const std::string& name : figures.Words("steering_joints")) {
    steering_joints.emplace_back(ecm, model, name);
  }
}

void Plant::Carry(double dt) {
  const Motion body = probe.Read();
  for (int i = 0; i < 4; ++i) {
    JointHandle& joint = strut_joints[i];
    const double opposite = strut_joints[i ^ 1].Position();
    strut_forces[i] = struts_[i].Force(joint.Position(), joint.Speed(), opposite);
    joint.CommandForce(-strut_forces[i]);
    wheels[i].Roll(ground_, Knuckle(i, body), dt);
  }

  Wrench load = engine_has_ground_ ? Wrench() : hull_.Step(ground_, body, dt);
  chassis_contact = load.force.norm();
  const Eigen::Vector3d centre = body.rotation * chassis.Body().centre;
  const Eigen::Vector3d airspeed = body.VelocityAt(centre);
  load.Add(-drag_factor_ * airspeed.norm() * airspeed, centre);
  chassis.Apply(load);
}

/// From the joints, which is cheaper than asking the engine.
Motion Plant::Knuckle(int wheel, const Motion& body) const {
  const Eigen::Vector3d z = Eigen::Vector3d::UnitZ(), up = body.rotation.col(2);
  Motion knuckle = body.At(kingpins_[wheel] + strut_joints[wheel].Position() * z);
  knuckle.velocity += strut_joints[wheel].Speed() * up;
  if (wheel < 2) {
    knuckle.rotation *= Eigen::AngleAxisd(steering_joints[wheel].Position(), z).toRotationMatrix();
    knuckle.angular_velocity += steering_joints[wheel].Speed() * up;
  }
  return knuckle;
}

void Plant::Drive(const Request& request, double dt) {
  double power = 0;
  for (const Wheel& wheel : wheels) power += wheel.Power();
  battery.Draw(power, dt);
  for (int i = 0; i < 4; ++i) {
    wheels[i].Drive(request.torques[i], request.brake, request.traction_control, battery, dt);
  }
  for (int i = 0; i < 2; ++i) {
    steering_joints[i].CommandSpeed(
        std::clamp(request.steering_rates[i], -max_steering_rate_, max_steering_rate_));
  }
}

bool Plant::IsOnTerrain() const {
  const Eigen::Vector3d place = probe.Read().position;
  return ground_.Contains(place.x(), place.y()) &&
         std::all_of(wheels.begin(), wheels.end(), [&](const Wheel& wheel) {
           return ground_.Contains(wheel.Hub().x(), wheel.Hub().y());
         });
}

}  // namespace panter
