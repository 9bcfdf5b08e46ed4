// The ground that the tyres and the chassis touch: a plane or a terrain, and the obstacles on it.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <vector>

#include "panter_dynamics/ground/obstacles.hh"
#include "panter_dynamics/ground/soil.hh"
#include "panter_dynamics/parameters/ground_settings.hh"
#include "panter_dynamics/simd/vectors.hh"

namespace panter {

struct Surface {
  double peak_friction, sliding_friction, rolling_resistance;
  /// The index of its soil in the ground's list, or -1 for a hard surface.
  int soil = -1;

  Surface WithMaxFriction(double friction) const {
    return {std::min(peak_friction, friction), std::min(sliding_friction, friction),
            rolling_resistance, soil};
  }
};

/// The surface under each wheel.
struct Surfaces {
  explicit Surfaces(const PerWheel<Surface>& each)
      : peak_friction(Lanes::Of(each, &Surface::peak_friction)),
        sliding_friction(Lanes::Of(each, &Surface::sliding_friction)),
        rolling_resistance(Lanes::Of(each, &Surface::rolling_resistance)),
        soil(Lanes::Of([&](int wheel) { return each[wheel].soil; })) {}

  Lanes peak_friction, sliding_friction, rolling_resistance, soil;
};

/// A terrain's heights, row by row from the south-west. `codes` has the surface of each node, or is
/// empty.
struct HeightGrid {
  std::vector<double> heights;
  std::vector<std::uint8_t> codes;
};

/// The large data of a world, which many vehicles can share.
struct WorldData {
  std::shared_ptr<const HeightGrid> grid;
  std::shared_ptr<const Obstacles> obstacles;
};

class Ground {
 public:
  /// Whatever `data` lacks is read from the files that the settings name.
  Ground(const GroundSettings& settings, const ByName<SurfaceSettings>& surfaces,
         WorldData data = {});

  /// Returns the same ground with other heights and surface codes.
  Ground WithGrid(const GridSettings& settings, HeightGrid grid) const;

  /// The height (m) at one point, and the gradient of the triangle there.
  struct Facet {
    double height, slope_x, slope_y;
    Eigen::Vector3d Normal() const { return Eigen::Vector3d(-slope_x, -slope_y, 1).normalized(); }
  };

  /// Each cell is two triangles that meet on its diagonal from south-west to north-east. Outside
  /// the grid, the ground keeps the height of the edge.
  Facet FacetAt(double x, double y) const {
    if (!heights_) return {plane_height_ + plane_slope_ * x, plane_slope_, 0};
    const double column = (x - x0_) * per_dx_, row = (y - y0_) * per_dy_;
    const double inner_column = ClampIndex(column, columns_), inner_row = ClampIndex(row, rows_);
    const GridPoint at = GridPointAt(inner_column, inner_row);
    const double *south = heights_ + at.cell, *north = south + columns_;
    const double east_rise = at.u >= at.v ? south[1] - south[0] : north[1] - north[0];
    const double north_rise = at.u >= at.v ? north[1] - south[1] : north[0] - south[0];
    return {HeightAt(at), column == inner_column ? east_rise * per_dx_ : 0,
            row == inner_row ? north_rise * per_dy_ : 0};
  }

  double Height(double x, double y) const {
    if (!heights_) return plane_height_ + plane_slope_ * x;
    return HeightAt(GridPointAt(ClampIndex((x - x0_) * per_dx_, columns_),
                                ClampIndex((y - y0_) * per_dy_, rows_)));
  }

  /// Returns the heights at evenly spaced points, from `middle - half_span` to `middle +
  /// half_span`.
  template <int count>
  std::array<Lanes, count> Profile(const Vector2L& middle, const Vector2L& half_span) const {
    const auto fraction = [](int i) { return 2.0 * i / (count - 1) - 1; };
    std::array<Lanes, count> heights;
    if (!heights_) {
      for (int i = 0; i < count; ++i) {
        heights[i] = plane_height_ + plane_slope_ * (middle.x() + fraction(i) * half_span.x());
      }
      return heights;
    }
    const Array2L scale(per_dx_, per_dy_), span = half_span.array() * scale;
    const Array2L node = (middle.array() - Array2L(x0_, y0_)) * scale;
    for (int i = 0; i < count; ++i) {
      const Lanes column = ClampIndex(node.x() + fraction(i) * span.x(), columns_);
      const Lanes row = ClampIndex(node.y() + fraction(i) * span.y(), rows_);
      const Lanes west = min(floor(column), columns_ - 2), south = min(floor(row), rows_ - 2);
      const Lanes cell = south * columns_ + west;
      heights[i] = Interpolate(GatherPairs(heights_, cell), GatherPairs(heights_ + columns_, cell),
                               column - west, row - south);
    }
    return heights;
  }

  /// Asks the processor to load the heights around a position into its cache.
  void Prefetch(const Eigen::Vector3d& position) const {
    if (!heights_) return;
    const double column = (position.x() - x0_) * per_dx_, row = (position.y() - y0_) * per_dy_;
    for (const double north : {-0.5, 0.5, 1.5}) {
      const double* line = heights_ + static_cast<int>(ClampIndex(row + north, rows_)) * columns_;
      for (const double east : {-0.5, 1.5}) {
        __builtin_prefetch(line + static_cast<int>(ClampIndex(column + east, columns_)));
      }
    }
  }

  /// Returns the surface at each wheel's point of contact. That is on its obstacle's triangle, or
  /// on the terrain if its face is null.
  Surfaces SurfacesAt(const Vector3L& points, const PerWheel<const Triangle*>& faces) const {
    const auto at = [&](int wheel) {
      const std::size_t index = SurfaceIndex(points.x()[wheel], points.y()[wheel]);
      const Triangle* face = faces[wheel];
      if (!face) return terrain_surfaces_[index];
      const Surface& here = surfaces_[index];
      return (face->is_rigid && here.soil >= 0 ? stone_ : here).WithMaxFriction(face->max_friction);
    };
    return Surfaces({at(0), at(1), at(2), at(3)});
  }

  /// The ground must have at least one soil.
  Soil SoilOf(const Surfaces& surfaces) const {
    const Lanes index = max(surfaces.soil, 0);
    const auto of = [&](double SoilSettings::* field) {
      return Lanes::Of([&](int wheel) { return soils_[static_cast<int>(index[wheel])].*field; });
    };
    using Its = SoilSettings;
    return {surfaces.soil >= 0,
            of(&Its::n),
            of(&Its::kc),
            of(&Its::kphi),
            of(&Its::cohesion),
            of(&Its::friction),
            of(&Its::shear_modulus),
            of(&Its::pressure_limit),
            of(&Its::digging),
            of(&Its::max_grip)};
  }

  /// Returns null if there are none.
  const Obstacles* obstacles() const { return data_.obstacles.get(); }

  /// Returns false if only Gazebo knows the ground's shape.
  bool is_known() const { return is_known_; }

  /// Returns true if the plane or the terrain is all that a wheel can touch.
  bool has_only_terrain() const { return has_only_terrain_; }

  bool Contains(const Eigen::Vector3d& position) const {
    const double x = position.x(), y = position.y();
    if (position.z() < min_height_) return false;
    return !heights_ || (x >= bounds_[0] && y >= bounds_[1] && x <= bounds_[2] && y <= bounds_[3]);
  }

  /// Returns an upper bound on the slope (rise over run) within `radius` of a position.
  double MaxSlopeNear(const Eigen::Vector3d& position, double radius) const;

 private:
  /// The index of a cell's south-west node, and the fractions of the way to its east and north.
  struct GridPoint {
    int cell;
    double u, v;
  };

  /// Returns the index of the surface at the nearest node.
  std::size_t SurfaceIndex(double x, double y) const {
    if (!codes_) return 0;
    const int i = ClampIndex((x - x0_) * per_dx_, columns_) + 0.5;
    const int j = ClampIndex((y - y0_) * per_dy_, rows_) + 0.5;
    return index_of_code_[codes_[j * columns_ + i]];
  }

  GridPoint GridPointAt(double column, double row) const {
    const int i = std::min(static_cast<int>(column), columns_ - 2);
    const int j = std::min(static_cast<int>(row), rows_ - 2);
    return {j * columns_ + i, column - i, row - j};
  }

  double HeightAt(const GridPoint& at) const {
    const double *south = heights_ + at.cell, *north = south + columns_;
    return Interpolate<double>({south[0], south[1]}, {north[0], north[1]}, at.u, at.v);
  }

  /// Returns the height in a cell. Each pair of corners is west and then east.
  template <typename Real>
  static Real Interpolate(const std::array<Real, 2>& south, const std::array<Real, 2>& north,
                          const Real& u, const Real& v) {
    using std::min;
    const Real east_rise = south[1] - south[0], twist = north[1] - north[0] - east_rise;
    return south[0] + u * east_rise + v * (north[0] - south[0]) + min(u, v) * twist;
  }

  /// Unlike std::clamp, this turns NaN into a valid index: `max` keeps its first argument then.
  template <typename Real>
  static Real ClampIndex(const Real& index, int count) {
    using std::max, std::min;
    return min(max(Real(0), index), Real(count - 1));
  }

  Surface AddSurface(const SurfaceSettings& settings);
  void SetGrid(const GridSettings& settings, std::shared_ptr<const HeightGrid> grid);

  /// The second list has the same surfaces, with the terrain's own limit on friction.
  std::vector<Surface> surfaces_, terrain_surfaces_;
  std::vector<SoilSettings> soils_;
  Surface stone_;
  std::array<std::uint8_t, 256> index_of_code_{};
  double plane_slope_, plane_height_, min_height_;
  bool is_known_, has_only_terrain_;
  WorldData data_;
  /// These point into `data_`. On a plane they are null.
  const double* heights_ = nullptr;
  const std::uint8_t* codes_ = nullptr;
  int columns_ = 0, rows_ = 0;
  double x0_ = 0, y0_ = 0, per_dx_ = 0, per_dy_ = 0;
  Bounds bounds_{};
};

}  // namespace panter
