#include "inspect/model/arguments.hpp"
#include "common/base/text.hpp"
#include "launch/argument_edit.hpp"
#include "python/model.hpp"

namespace clc::python {
namespace {

struct Arguments {
  Launch launch;
  std::shared_ptr<const CapturedLaunch> typed;
};

struct Argument {
  const TypedArgument& get() const { return all.typed->arguments[index]; }

  py::object value() const {
    if (get().kind != TypedArgument::Kind::kValue) return py::none();
    const ArrayLayout layout = ArrayLayout::of_value(get());
    const py::object array = array_of(layout, bytes_of(get().bytes));
    return layout.shape.empty() && get().type->kind == Type::Kind::kScalar ? array.attr("item")()
                                                                           : py::object(array[py::tuple()]);
  }

  py::object memory(bool is_after) const {
    if (get().memory == nullptr) return py::none();
    const MemoryRange* const range = range_of(*all.typed, index);
    if (range == nullptr || (is_after && !range->after)) {
      const std::string gap = snapshot_gap(all.typed->process, all.typed->launch);
      fail("the capture lacks {} {} launch {}: {}", get().name, is_after ? "after" : "before",
           all.typed->launch.number, gap.empty() ? all.typed->why_cannot_run() : gap);
    }
    const MemoryRange whole = range->as_indexed();
    return array_of(layout_of(whole), (is_after ? whole.after.value() : whole.before).read(0, whole.size()));
  }

  uint64_t size() const {
    if (get().memory == nullptr)
      return get().kind == TypedArgument::Kind::kValue ? get().bytes.size() : get().size;
    const MemoryRange* const range = range_of(*all.typed, index);
    return range != nullptr ? range->indexable_size : get().memory->size - get().offset;
  }

  Arguments all;
  size_t index = 0;
};

std::vector<std::string> names_in(const CapturedLaunch& launch) {
  std::vector<std::string> names;
  std::ranges::transform(launch.arguments, std::back_inserter(names), &TypedArgument::name);
  return names;
}

}  // namespace

size_t argument_index(const CapturedLaunch& launch, py::handle key) {
  const std::string name =
      PyIndex_Check(key.ptr()) != 0 ? numbers_in(key, "an index") : text_in(key, "an argument's name");
  if (const auto index = name.empty() ? std::nullopt : ArgumentEdit{name}.find_in(launch.arguments))
    return *index;
  throw py::key_error(
      printable(fmt::format("{} has no argument {}; it has {}", display_name(launch.kernel.name), name,
                            launch.arguments.empty() ? "none" : join(names_in(launch), ", "))));
}

const MemoryRange* range_of(const CapturedLaunch& launch, size_t argument) {
  const auto found = std::ranges::find(launch.ranges, argument, &MemoryRange::argument);
  return found != launch.ranges.end() ? &*found : nullptr;
}

py::object arguments_of(const Launch& launch) { return py::cast(Arguments{launch, launch.typed()}); }

void bind_arguments(py::module_& module) {
  py::class_<Argument>(module, "Argument", "One argument of a launch.")
      .def_property_readonly(
          "name", [](const Argument& self) { return text_object(self.get().name); },
          "As declared, or like 'arg2'.")
      .def_readonly("index", &Argument::index, "Its place among the kernel's parameters.")
      .def_property_readonly(
          "type", [](const Argument& self) { return text_object(self.get().type_name); },
          "As declared; empty if that is not known.")
      .def_property_readonly(
          "kind", [](const Argument& self) { return inspect::kind_of(self.get()); },
          "scalar, vector, struct, bytes, local, null, buffer, image, pointer, sampler, foreign or unset.")
      .def_property_readonly("size", &Argument::size,
                             "The bytes of its value, its memory or its local memory.")
      .def_property_readonly(
          "value", &Argument::value,
          "What is passed by value: a number, an array of components or a record. Else None.")
      .def_property_readonly(
          "before", [](const Argument& self) { return self.memory(false); },
          "A new array of its memory before the launch; None if it has none. Raises Error without a "
          "snapshot.")
      .def_property_readonly(
          "after", [](const Argument& self) { return self.memory(true); },
          "A new array of its memory after the launch; None if it has none. Raises Error without a snapshot.")
      .def("__repr__", [](const Argument& self) {
        return text_object(
            fmt::format("<Argument {}: {}>", self.get().name, inspect::value_text(self.get())));
      });

  py::class_<Arguments> arguments(module, "Arguments",
                                  "A launch's arguments: a mapping by name, which takes an index too.");
  arguments.def("__len__", [](const Arguments& self) { return self.typed->arguments.size(); })
      .def("__getitem__",
           [](const Arguments& self, py::handle key) {
             return Argument{self, argument_index(*self.typed, key)};
           })
      .def("__iter__", [](const Arguments& self) { return py::iter(list_of_texts(names_in(*self.typed))); })
      .def("__repr__", [](const Arguments& self) {
        return text_object("<Arguments " + inspect::argument_list(self.typed->arguments) + ">");
      });
  const py::object mapping = py::module_::import("collections.abc").attr("Mapping");
  for (const char* method : {"keys", "values", "items", "get", "__contains__"})
    arguments.attr(method) = mapping.attr(method);
  mapping.attr("register")(arguments);
}

}  // namespace clc::python
