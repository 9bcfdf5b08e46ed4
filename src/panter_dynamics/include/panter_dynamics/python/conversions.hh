// Converts the structs of parameters/fields.hh from and to Python, by the names of their fields.
#pragma once

#include <pybind11/complex.h>
#include <pybind11/stl.h>

#include "panter_dynamics/parameters/fields.hh"

namespace panter {

namespace py = pybind11;

/// Returns the field names as Python strings. They are made once, and are never freed.
template <typename Struct>
const std::vector<py::handle>& FieldNames() {
  static const std::vector<py::handle> names = [] {
    std::vector<py::handle> made;
    Struct::ForEachField(
        [&](const char* name, auto) { made.push_back(PyUnicode_InternFromString(name)); });
    return made;
  }();
  return names;
}

/// Reads a value. A struct is read from the attributes of an object, or from the items of a dict.
/// A field that is missing, or has the wrong type, raises an error that names it.
template <typename Type>
Type FromPython(py::handle source) {
  Type value{};
  if constexpr (kHasFields<Type>) {
    const py::handle* key = FieldNames<Type>().data();
    Type::ForEachField([&](const char* name, auto field) {
      const py::object item =
          PyDict_Check(source.ptr()) ? py::object(source[*key]) : py::object(source.attr(*key));
      ++key;
      try {
        value.*field = FromPython<std::decay_t<decltype(value.*field)>>(item);
      } catch (const py::cast_error&) {
        throw py::type_error(std::string("the field ") + name + " has the wrong type or length");
      }
    });
  } else if constexpr (kIsOptional<Type>) {
    if (!source.is_none()) value = FromPython<typename Type::value_type>(source);
  } else if constexpr (kIsMap<Type>) {
    for (const py::handle key : source) {
      value[key.cast<std::string>()] = FromPython<typename Type::mapped_type>(source[key]);
    }
  } else if constexpr (kIsArray<Type> || kIsVector<Type>) {
    if constexpr (kIsVector<Type>) value.resize(py::len(source));
    if (py::len(source) != value.size()) throw py::cast_error();
    auto next = value.begin();
    for (const py::handle item : source) *next++ = FromPython<typename Type::value_type>(item);
  } else if constexpr (std::is_enum_v<Type>) {
    value = EnumNamed<Type>(source.cast<std::string>());
  } else {
    value = source.cast<Type>();
  }
  return value;
}

/// Returns a dict for a struct or a map, and a tuple for an array or a vector.
template <typename Type>
py::object ToPython(const Type& value) {
  if constexpr (kHasFields<Type>) {
    py::dict fields;
    const py::handle* key = FieldNames<Type>().data();
    Type::ForEachField([&](const char*, auto field) { fields[*key++] = ToPython(value.*field); });
    return fields;
  } else if constexpr (kIsOptional<Type>) {
    return value ? ToPython(*value) : py::none();
  } else if constexpr (kIsMap<Type>) {
    py::dict items;
    for (const auto& [name, item] : value) items[name.c_str()] = ToPython(item);
    return items;
  } else if constexpr (kIsArray<Type> || kIsVector<Type>) {
    py::tuple items(value.size());
    for (std::size_t i = 0; i < value.size(); ++i) {
      PyTuple_SET_ITEM(items.ptr(), i, ToPython(value[i]).release().ptr());
    }
    return items;
  } else if constexpr (std::is_enum_v<Type>) {
    return py::str(NamesOf(value)[static_cast<int>(value)]);
  } else {
    return py::cast(value);
  }
}

}  // namespace panter
