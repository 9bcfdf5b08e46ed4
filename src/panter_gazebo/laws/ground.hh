// The ground as the tyres and the chassis feel it: a plane, or the triangles of a terrain.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <stdexcept>
#include <vector>

#include "laws/figures.hh"

namespace panter {

struct Surface {
  double peak_friction, sliding_friction, rolling_resistance;
};

class Ground {
 public:
  explicit Ground(const Figures& figures)
      : run_surface_(figures.Number("ground_surface")),
        slope_(figures.NumberOr("ground_slope", 0)),
        steepest_(std::abs(slope_)) {
    for (std::size_t i = 0; i < figures.Words("surfaces").size() / 3; ++i) {
      const Eigen::Vector3d surface = figures.Vector("surfaces", i);
      surfaces_.push_back({surface[0], surface[1], surface[2]});
    }
    if (figures.Has("ground_file")) ReadGrid(figures);
  }

  struct Facet {
    double height, slope_x, slope_y;
    Eigen::Vector3d Normal() const { return Eigen::Vector3d(-slope_x, -slope_y, 1).normalized(); }
  };

  /// Each cell is two triangles that meet on its SW-NE diagonal. Beyond the edge it goes on level.
  Facet FacetAt(double x, double y) const {
    if (heights_.empty()) return {slope_ * x, slope_, 0};
    const double column = (x - x0_) * per_dx_, row = (y - y0_) * per_dy_;
    const double inner_column = Within(column, columns_), inner_row = Within(row, rows_);
    const int i = std::min(static_cast<int>(inner_column), columns_ - 2);
    const int j = std::min(static_cast<int>(inner_row), rows_ - 2);
    const double u = inner_column - i, v = inner_row - j;
    const double* south = &heights_[static_cast<std::size_t>(j) * columns_ + i];
    const double* north = south + columns_;
    const double east_rise = u >= v ? south[1] - south[0] : north[1] - north[0];
    const double north_rise = u >= v ? north[1] - south[1] : north[0] - south[0];
    return {south[0] + u * east_rise + v * north_rise,
            column == inner_column ? east_rise * per_dx_ : 0,
            row == inner_row ? north_rise * per_dy_ : 0};
  }

  double Height(double x, double y) const { return FacetAt(x, y).height; }

  /// That of the nearest node.
  const Surface& SurfaceAt(double x, double y) const {
    if (codes_.empty()) return surfaces_[run_surface_];
    const auto i = std::lround(Within((x - x0_) * per_dx_, columns_));
    const auto j = std::lround(Within((y - y0_) * per_dy_, rows_));
    const std::size_t code = codes_[j * columns_ + i];
    return surfaces_[code < surfaces_.size() ? code : run_surface_];
  }

  bool Contains(double x, double y) const {
    return heights_.empty() ||
           (x >= bounds_[0] && y >= bounds_[1] && x <= bounds_[2] && y <= bounds_[3]);
  }

  /// No facet has a greater rise over run.
  double Steepest() const { return steepest_; }

 private:
  /// Unlike std::clamp, this keeps a NaN from becoming an index.
  static double Within(double index, int count) {
    return index > 0 ? std::min(index, count - 1.0) : 0.0;
  }

  /// The file holds the heights row by row from the south-west, then perhaps a surface for each.
  void ReadGrid(const Figures& figures) {
    columns_ = figures.Number("ground_nodes", 0);
    rows_ = figures.Number("ground_nodes", 1);
    x0_ = figures.Number("ground_origin", 0);
    y0_ = figures.Number("ground_origin", 1);
    per_dx_ = 1 / figures.Number("ground_cell", 0);
    per_dy_ = 1 / figures.Number("ground_cell", 1);
    for (int i = 0; i < 4; ++i) bounds_[i] = figures.Number("ground_bounds", i);
    steepest_ = figures.Number("ground_steepest");

    std::ifstream file(figures.Text("ground_file"), std::ios::binary);
    heights_.resize(static_cast<std::size_t>(columns_) * rows_);
    if (!file.read(reinterpret_cast<char*>(heights_.data()), heights_.size() * sizeof(double))) {
      throw std::runtime_error("cannot read the terrain from " + figures.Text("ground_file"));
    }
    codes_.resize(heights_.size());
    if (!file.read(reinterpret_cast<char*>(codes_.data()), codes_.size())) codes_.clear();
  }

  std::vector<Surface> surfaces_;
  std::size_t run_surface_;
  double slope_, steepest_;
  std::vector<double> heights_;
  std::vector<std::uint8_t> codes_;
  int columns_ = 0, rows_ = 0;
  double x0_ = 0, y0_ = 0, per_dx_ = 0, per_dy_ = 0, bounds_[4] = {};
};

}  // namespace panter
