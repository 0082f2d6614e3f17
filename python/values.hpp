#pragma once

#include <pybind11/pybind11.h>

#include "common/base/json.hpp"
#include "launch/array_layout.hpp"
#include "launch/rules.hpp"

// Values on their way between Python and the libraries. One that does not fit raises TypeError or ValueError.
namespace clc::python {

namespace py = pybind11;

// An application's text need not be UTF-8. What is not comes back as it was.
py::str text_object(std::string_view text);
std::string text_in(py::handle object, std::string_view what);
fs::path path_in(py::handle object);

py::object json_object(const Json& document);
py::list list_of_texts(const std::vector<std::string>& texts);
// None if it is empty.
py::object size_object(const std::vector<uint64_t>& size);
// "16,8" for (16, 8), as the tools' flags take it.
std::string numbers_in(py::handle object, std::string_view what);

std::string whole_number_in(py::handle object, std::string_view what);
std::string amount_in(py::handle object, std::string_view what);

py::object array_of(const ArrayLayout& layout, ByteView stored);
// Only an array of exactly that type and shape.
void store_array(const ArrayLayout& layout, py::handle array, std::string_view what,
                 std::span<std::byte> stored);

// A call's keyword arguments. None counts as not given.
class Keywords {
 public:
  // Raises TypeError for any but the known.
  Keywords(py::kwargs given, const std::vector<std::string>& known);

  // Null if it is not given.
  py::object operator[](const char* name) const;
  std::optional<double> amount(const char* name) const;
  std::optional<uint64_t> number(const char* name) const;
  // From rtol, atol, ulp and rules.
  Rules rules() const;

 private:
  py::kwargs given_;
};

// For a parser of the libraries, whose Error is about a value that the caller gave.
template <typename Parse>
auto checking_value(Parse parse) {
  try {
    return parse();
  } catch (const format::Unreadable&) {
    throw;
  } catch (const Error& error) {
    throw py::value_error(error.what());
  }
}

}  // namespace clc::python
