#pragma once

#include "icd_layer/hooks/hook.hpp"
#include "icd_layer/objects/handle_table.hpp"

namespace clc::layer {

inline constexpr auto kNothingMore = [](const Api& /*api*/, auto& /*object*/) {};

// Follows the application's references to objects of type T. `BeforeLast` sees an object just before its
// last release reaches the driver, after which its handle may be reused at once. It may return whether it
// has taken that release over.
template <typename T, format::ObjectKind Kind, auto Retain, auto Release, typename BeforeLast>
void hook_references(BeforeLast /*before_last*/) {
  hook<Retain>([](auto& next, auto handle) {
    if (next() == CL_SUCCESS) handles<T>().retain(handle);
    return next.status();
  });
  hook<Release>([](auto& next, auto handle) {
    if (const std::shared_ptr<T> object = handles<T>().release(handle)) {
      bool is_taken_over = false;
      if constexpr (std::is_void_v<decltype(BeforeLast{}(next.api, *object))>) {
        BeforeLast{}(next.api, *object);
      } else {
        is_taken_over = BeforeLast{}(next.api, *object);
      }
      const uint64_t began_ns = recorder().now();
      const cl_int status = is_taken_over ? CL_SUCCESS : next();
      record_release(*object, Kind, began_ns);
      return status;
    }
    return next();
  });
}

}  // namespace clc::layer
