// Structs whose fields are listed once, so that code can visit them by name.
//
// A list of fields is an X macro: it calls X(type, name) for each field. From one list,
// PANTER_STRUCT makes the struct and its `ForEachField`. The Python binding, the NumPy dtypes and
// the Gazebo plugin's text reader all use `ForEachField`, so none of them repeats the layout.
#pragma once

#include <Eigen/Core>
#include <array>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#define PANTER_DECLARE_FIELD(type, name) type name{};
#define PANTER_VISIT_FIELD(type, name) visit(#name, &Self::name);

#define PANTER_STRUCT(Name, FIELDS)                                      \
  struct Name {                                                          \
    using Self = Name;                                                   \
    FIELDS(PANTER_DECLARE_FIELD)                                         \
    /* Calls visit(name, pointer to member) for each field, in order. */ \
    template <typename Visit>                                            \
    static void ForEachField(Visit visit) {                              \
      FIELDS(PANTER_VISIT_FIELD)                                         \
    }                                                                    \
  }

namespace panter {

/// One item for each wheel: front left, front right, rear left, rear right.
template <typename Item>
using PerWheel = std::array<Item, 4>;
/// One number for each side: left, right.
using PerSide = std::array<double, 2>;
/// x and y.
using Pair = std::array<double, 2>;
/// x, y and z.
using Triple = std::array<double, 3>;
template <typename Item>
using ByName = std::map<std::string, Item>;

inline Eigen::Vector3d ToVector(const Triple& xyz) { return {xyz[0], xyz[1], xyz[2]}; }
inline Triple ToTriple(const Eigen::Vector3d& vector) {
  return {vector.x(), vector.y(), vector.z()};
}

/// Returns the enum value with this name. The enum must have a function `NamesOf`, which gives the
/// vehicle file's names in the order of the values.
template <typename Enum>
Enum EnumNamed(const std::string& name) {
  int value = 0;
  for (const char* known : NamesOf(Enum())) {
    if (name == known) return static_cast<Enum>(value);
    ++value;
  }
  throw std::invalid_argument("\"" + name + "\" is not one of the choices");
}

// These traits say what kind of field a type is.
template <typename Type, typename = void>
constexpr bool kHasFields = false;
template <typename Type>
constexpr bool kHasFields<Type, std::void_t<typename Type::Self>> = true;

template <typename Type>
constexpr bool kIsArray = false;
template <typename Item, std::size_t size>
constexpr bool kIsArray<std::array<Item, size>> = true;

template <typename Type>
constexpr bool kIsVector = false;
template <typename Item>
constexpr bool kIsVector<std::vector<Item>> = true;

template <typename Type>
constexpr bool kIsMap = false;
template <typename Item>
constexpr bool kIsMap<ByName<Item>> = true;

template <typename Type>
constexpr bool kIsOptional = false;
template <typename Item>
constexpr bool kIsOptional<std::optional<Item>> = true;

}  // namespace panter
