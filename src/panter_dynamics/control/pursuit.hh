// Follows a planned route by pure pursuit. Places are x + iy.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

namespace panter {

using Place = std::complex<double>;

/// A line through two or more places, each so far along it.
struct Path {
  std::vector<Place> points;
  std::vector<double> stations;

  /// The stretch that a station is on.
  std::size_t Stretch(double station) const {
    return std::upper_bound(stations.begin() + 1, stations.end() - 1, station) - stations.begin() -
           1;
  }

  Place At(double station) const {
    const std::size_t i = Stretch(station);
    const double share = (station - stations[i]) / (stations[i + 1] - stations[i]);
    return points[i] + std::clamp(share, 0.0, 1.0) * (points[i + 1] - points[i]);
  }

  /// The next station that is `radius` away in a straight line, or else the last. Measured along
  /// the route, the scribble that a standing GNSS receiver draws would count.
  double Leaves(double station, double radius) const {
    const Place centre = At(station);
    for (std::size_t i = Stretch(station) + 1; i < points.size(); ++i) {
      if (std::norm(points[i] - centre) <= radius * radius) continue;
      const Place step = points[i] - points[i - 1];
      const Place end = (points[i] - centre) * std::abs(step) / step;
      return stations[i] - end.real() +
             std::sqrt(std::max(0.0, radius * radius - end.imag() * end.imag()));
    }
    return stations.back();
  }
};

/// It drives forward only, and never skips to where the route crosses itself later.
struct Pursuit {
  Path path;
  /// The plan: a speed, and how far ahead to aim, every `spacing` metres.
  std::vector<double> speeds, look_aheads;
  double spacing;
  /// The accelerations (m/s²) to keep within.
  double sideways, along;
  double turning_radius, corner_speed, goal_radius, final_bearing;

  struct State {
    /// How far along the route it has come, and its distance from the stretch that it is on (m).
    double progress = 0, error = 0;
    bool finished = false;
    /// Where it last was, and the speed that it then asked for.
    std::optional<std::pair<Place, double>> last{};
  };

  /// `State`, as Python keeps it.
  using Memory = std::tuple<double, double, bool, decltype(State::last)>;
  static State Recalled(const Memory& memory) {
    const auto& [progress, error, finished, last] = memory;
    return {progress, error, finished, last};
  }
  static Memory Kept(const State& state) {
    return {state.progress, state.error, state.finished, state.last};
  }

  /// The speed and the yaw rate to ask for.
  std::pair<double, double> Command(State& state, Place place, double yaw, double speed) const {
    if (!std::isfinite(place.real() + place.imag() + yaw + speed)) return {};
    const Place facing = std::polar(1.0, yaw), to_own = std::conj(facing);
    Locate(state, place, facing);
    const double left = path.stations.back() - state.progress;
    const Place goal = (path.points.back() - place) * to_own;
    const double to_go = std::max(left, std::abs(goal));
    state.finished |= to_go < goal_radius && goal.real() < kArrived;
    if (state.finished) return {};

    const auto index =
        std::min<std::size_t>(std::lrint(state.progress / spacing), speeds.size() - 1);
    // From afar it aims further on, so as to join at a slant.
    const double reach = std::max(
        std::max(kLeastLookAhead, kLookAheadTime * speed) + std::min(state.error, turning_radius),
        look_aheads[index]);
    const double curvature = Curvature((Aim(state, reach) - place) * to_own, reach, left);
    const auto [was_at, asked] = state.last.value_or(std::pair(place, std::max(speed, 0.0)));
    // The speed builds with the distance driven, so the follower needs no clock.
    const double wanted =
        std::min({speeds[index], TurningSpeed(std::abs(curvature)), SpeedAfter(to_go, 0),
                  SpeedAfter(std::abs(place - was_at), asked)});
    state.last = {place, wanted};
    return {wanted, wanted * curvature};
  }

  double TurningSpeed(double curvature) const {
    const double speed = std::sqrt(sideways / std::max(curvature, 1e-9));
    return curvature * turning_radius > 0.999 ? std::min(speed, corner_speed) : speed;
  }

  double SpeedAfter(double distance, double speed) const {
    return std::max(kCreepSpeed, std::sqrt(speed * speed + 2 * along * distance));
  }

  void Locate(State& state, Place place, Place facing) const {
    const double window = 1.5 * turning_radius, progress = state.progress;
    const std::size_t current = path.Stretch(progress);
    const std::size_t last = path.Stretch(path.Leaves(progress, window));
    double least_cost = state.error = HUGE_VAL;
    for (std::size_t i = path.Stretch(progress - 2 * window); i <= last; ++i) {
      const Place step = path.points[i + 1] - path.points[i], offset = place - path.points[i];
      const double share =
          std::clamp((offset * std::conj(step)).real() / std::norm(step), 0.0, 1.0);
      const double distance = std::sqrt(std::norm(offset - share * step));
      const double station = path.stations[i] + share * (path.stations[i + 1] - path.stations[i]);
      const double cost = distance + kOpposed * ((step * std::conj(facing)).real() < 0) +
                          kLater * (station > progress + 0.5 * window);
      state.error = std::min(state.error, distance);
      if (i < current || cost >= least_cost) continue;
      least_cost = cost;
      state.progress = std::max(progress, station);
    }
  }

  Place Aim(const State& state, double reach) const {
    const double station = path.Leaves(state.progress, reach), length = path.stations.back();
    if (station < length || state.error > goal_radius) return path.At(station);
    // The bearing of the goal itself would swing wildly in the last few centimetres.
    const double beyond = kLeastLookAhead - (length - state.progress);
    return path.points.back() + std::polar(std::max(0.0, beyond), final_bearing);
  }

  /// That of the arc to `aim`, which is in the vehicle's frame, up to full lock.
  double Curvature(Place aim, double reach, double left) const {
    const double radius = turning_radius, side = std::copysign(1.0, aim.imag());
    // It would circle the goal for ever, so it first makes room.
    if (left < goal_radius && std::abs(aim - Place(0, side * radius)) < radius - goal_radius / 2) {
      return 0;
    }
    if (aim.real() <= 0) return side / radius;
    const double distance = std::abs(aim), chord = std::min(distance, reach);
    return side * std::min(1 / radius, 2 * std::abs(aim.imag()) / distance / chord);
  }

  static constexpr double kLeastLookAhead = 2.5, kLookAheadTime = 0.9;
  static constexpr double kCreepSpeed = 0.3, kArrived = 0.05;
  /// Where the route runs over itself, a stretch that lies further on, or runs the other way, has
  /// to be nearer by so much (m) to be taken for the one that the vehicle is on.
  static constexpr double kLater = 0.3, kOpposed = 0.5;
};

}  // namespace panter
