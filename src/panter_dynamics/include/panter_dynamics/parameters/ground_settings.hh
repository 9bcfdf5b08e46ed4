// The settings of the ground and of its surfaces.
#pragma once

#include "panter_dynamics/parameters/fields.hh"

namespace panter {

// clang-format off
/// The vehicle file's section `surfaces.NAME.soil`, and the three constants of the soil law.
#define PANTER_SOIL_FIELDS(X)                                                  \
  X(double, n)              /* Bekker's sinkage exponent */                    \
  X(double, kc)             /* Bekker's cohesive modulus, N/m^(n+1) */         \
  X(double, kphi)           /* Bekker's frictional modulus, N/m^(n+2) */       \
  X(double, cohesion)       /* Pa */                                           \
  X(double, friction)       /* The tangent of the friction angle */                                          \
  X(double, shear_modulus)  /* Janosi and Hanamoto's K, m */              \
  X(double, pressure_limit) /* Above this, friction loses its effect, Pa */    \
  X(double, digging)        /* The layer dug at that pressure, in radii */     \
  X(double, max_grip)       /* The friction of the tread on the soil */
PANTER_STRUCT(SoilSettings, PANTER_SOIL_FIELDS);

#define PANTER_SURFACE_FIELDS(X)                                       \
  X(double, peak_friction)                                             \
  X(double, sliding_friction)                                          \
  X(double, rolling_resistance) /* On a soil, the tyre's part alone */ \
  X(std::optional<SoilSettings>, soil)
PANTER_STRUCT(SurfaceSettings, PANTER_SURFACE_FIELDS);

/// West, south, east and north (m).
using Bounds = std::array<double, 4>;

/// Where a terrain's grid of heights lies.
#define PANTER_GRID_FIELDS(X)                                                       \
  X(int, columns)                                                                   \
  X(int, rows)                                                                      \
  X(Pair, origin)      /* The south-west node, m */                                 \
  X(Pair, cell)        /* The distance between nodes, m */                          \
  X(Bounds, bounds)    /* The edge of the terrain */                                \
  X(std::string, file) /* The heights and surface codes, if they come in a file */
PANTER_STRUCT(GridSettings, PANTER_GRID_FIELDS);

/// The ground is a terrain if it has a grid, and otherwise a plane.
#define PANTER_GROUND_FIELDS(X)                                                                  \
  X(std::optional<GridSettings>, grid)                                                           \
  X(double, plane_slope)                     /* Rise over run, along x */                        \
  X(double, plane_height)                    /* At x = 0, m */                                   \
  X(double, min_height)                      /* Below this a vehicle has left the world, m */    \
  X(double, max_friction)                    /* Limits every surface of the terrain */           \
  X(bool, is_known)                          /* False if only Gazebo knows the ground */         \
  X(bool, has_only_terrain)                  /* True for a plane or terrain with no obstacles */ \
  X(std::vector<std::string>, surface_names) /* The first is used where there is no code */      \
  X(std::vector<int>, surface_codes)         /* The terrain's code for each of those */          \
  X(std::string, stone_surface)              /* Of a rigid obstacle that lies in soil */         \
  X(std::string, obstacles_file)             /* The triangles, if they come in a file */         \
  X(int, obstacle_triangles)                 /* How many that file has */
PANTER_STRUCT(GroundSettings, PANTER_GROUND_FIELDS);
// clang-format on

}  // namespace panter
