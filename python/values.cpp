#include "python/values.hpp"

#include "common/base/text.hpp"
#include "launch/rules_file.hpp"

namespace clc::python {
namespace {

std::string type_name_of(py::handle object) { return py::str(py::type::handle_of(object).attr("__name__")); }

[[noreturn]] void refuse_type(std::string_view what, std::string_view wanted, py::handle given) {
  throw py::type_error(fmt::format("{} takes {}, not {}", what, wanted, type_name_of(given)));
}

py::object view_of(const ArrayLayout& layout, py::handle buffer) {
  const py::object description = py::module_::import("ast").attr("literal_eval")(text_object(layout.dtype));
  const py::object dtype = py::module_::import("numpy.lib.format").attr("descr_to_dtype")(description);
  const auto tuple_of = [](const std::vector<uint64_t>& numbers) {
    return numbers.empty() ? py::tuple() : size_object(numbers);
  };
  return py::module_::import("numpy").attr("ndarray")(tuple_of(layout.shape), dtype, buffer, 0,
                                                      tuple_of(layout.strides));
}

}  // namespace

py::str text_object(std::string_view text) {
  return py::bytes(text.data(), text.size()).attr("decode")("utf-8", "surrogateescape");
}

std::string text_in(py::handle object, std::string_view what) {
  if (!py::isinstance<py::str>(object)) refuse_type(what, "a str", object);
  return object.attr("encode")("utf-8", "surrogateescape").cast<std::string>();
}

fs::path path_in(py::handle object) {
  return py::module_::import("os").attr("fsencode")(object).cast<std::string>();
}

py::object json_object(const Json& document) {
  return py::module_::import("json").attr("loads")(json_text(document, -1));
}

py::list list_of_texts(const std::vector<std::string>& texts) {
  py::list list;
  for (const std::string& text : texts) list.append(text_object(text));
  return list;
}

py::object size_object(const std::vector<uint64_t>& size) {
  py::list numbers;
  for (const uint64_t each : size) numbers.append(each);
  return size.empty() ? py::object(py::none()) : py::tuple(numbers);
}

std::string numbers_in(py::handle object, std::string_view what) {
  if (py::isinstance<py::str>(object)) return text_in(object, what);
  std::vector<std::string> numbers;
  for (const py::handle each : py::isinstance<py::iterable>(object)
                                   ? py::tuple(py::reinterpret_borrow<py::object>(object))
                                   : py::tuple(py::make_tuple(object))) {
    if (PyIndex_Check(each.ptr()) == 0) refuse_type(what, "whole numbers", each);
    numbers.push_back(py::str(py::module_::import("operator").attr("index")(each)));
  }
  return join(numbers, ",");
}

std::string whole_number_in(py::handle object, std::string_view what) {
  if (PyIndex_Check(object.ptr()) == 0) refuse_type(what, "a whole number", object);
  return numbers_in(object, what);
}

std::string amount_in(py::handle object, std::string_view what) {
  if (PyNumber_Check(object.ptr()) == 0) refuse_type(what, "a number", object);
  return py::repr(py::float_(py::reinterpret_borrow<py::object>(object)));
}

py::object array_of(const ArrayLayout& layout, ByteView stored) {
  // Through bytes, since NumPy's own copy would leave a record's padding undefined.
  ArrayLayout dense = layout;
  uint64_t stride = layout.item_size;
  for (size_t axis = layout.shape.size(); axis-- > 0; stride *= layout.shape[axis])
    dense.strides[axis] = stride;
  return view_of(dense, py::bytearray(layout.packed(text_of(stored))));
}

void store_array(const ArrayLayout& layout, py::handle array, std::string_view what,
                 std::span<std::byte> stored) {
  const py::module_ numpy = py::module_::import("numpy");
  // In a buffer of Python's, which a traceback may keep alive.
  const py::bytearray buffer(reinterpret_cast<const char*>(stored.data()), stored.size());
  const py::object view = view_of(layout, buffer);
  const std::string dtype = py::str(view.attr("dtype"));
  if (!py::isinstance(array, numpy.attr("ndarray")) && !py::isinstance(array, numpy.attr("generic")))
    refuse_type(what, "a NumPy array of " + dtype, array);
  if (!view.attr("dtype").equal(array.attr("dtype"))) {
    throw py::type_error(fmt::format("{} takes an array of {}, not of {}; astype() converts it", what, dtype,
                                     std::string(py::str(array.attr("dtype")))));
  }
  if (!view.attr("shape").equal(array.attr("shape"))) {
    throw py::value_error(fmt::format("{} takes an array of shape {}, not {}", what, layout.shape_literal(),
                                      std::string(py::str(array.attr("shape")))));
  }
  // Field by field, so that padding stays as it was.
  const std::function<void(py::handle, py::handle)> copy = [&](py::handle into, py::handle from) {
    const py::object fields = into.attr("dtype").attr("names");
    if (fields.is_none()) return void(into[py::ellipsis()] = from);
    for (const py::handle field : fields) copy(py::object(into[field]), py::object(from[field]));
  };
  copy(view, numpy.attr("asarray")(array));
  std::memcpy(stored.data(), PyByteArray_AsString(buffer.ptr()), stored.size());
}

Keywords::Keywords(py::kwargs given, const std::vector<std::string>& known) : given_(std::move(given)) {
  for (const auto& [name, value] : given_) {
    if (std::ranges::count(known, name.cast<std::string>()) > 0) continue;
    throw py::type_error(fmt::format("unexpected keyword argument '{}'; there are {}",
                                     name.cast<std::string>(), join(known, ", ")));
  }
}

py::object Keywords::operator[](const char* name) const {
  const py::object value = given_.attr("get")(name);
  return value.is_none() ? py::object() : value;
}

std::optional<double> Keywords::amount(const char* name) const {
  const py::object given = (*this)[name];
  if (!given) return std::nullopt;

  return checking_value([&] { return parse_amount(amount_in(given, name), name); });
}

std::optional<uint64_t> Keywords::number(const char* name) const {
  const py::object given = (*this)[name];
  if (!given) return std::nullopt;

  return checking_value([&] { return parse_number(whole_number_in(given, name), name); });
}

Rules Keywords::rules() const {
  const py::object file = (*this)["rules"];
  return {{amount("rtol"), amount("atol"), number("ulp")},
          file ? read_rules(path_in(file)) : std::vector<Rule>()};
}

}  // namespace clc::python
