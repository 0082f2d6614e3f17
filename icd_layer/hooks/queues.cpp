#include "icd_layer/chain/chain.hpp"
#include "icd_layer/hooks/driver_tables.hpp"
#include "icd_layer/hooks/install.hpp"
#include "icd_layer/hooks/loaders.hpp"
#include "icd_layer/hooks/profiling.hpp"
#include "icd_layer/hooks/references.hpp"
#include "icd_layer/hooks/watching.hpp"
#include "icd_layer/objects/queue_lists.hpp"
#include "icd_layer/snapshot/device_hasher.hpp"

// Contexts, devices and command queues.
namespace clc::layer {
namespace {

using format::ObjectKind;

// The application's function for a context's errors. Nothing says when the driver is done with it, so this
// is never freed.
struct ErrorCallback {
  using Function = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);
  Function function;
  void* data;

  static void CL_CALLBACK call(const char* text, const void* details, size_t size, void* data) {
    // What the driver has to say of the layer's own calls is no news for the application. While the layer
    // waits, though, it may be telling of the application's kernel.
    if (OnSide::now() == Side::kLayer) return;
    // Oclgrind passes the data in the place of the details.
    const bool is_misplaced = data == nullptr;
    const auto& self = *static_cast<const ErrorCallback*>(is_misplaced ? details : data);
    const auto* const first = static_cast<const char*>(details);
    std::vector<char> copy(first, first + (first != nullptr && !is_misplaced ? size : 0));
    call_application(
        [self, is_misplaced, size, text = std::string(text != nullptr ? text : ""), copy = std::move(copy)] {
          if (is_misplaced) return self.function(text.c_str(), self.data, size, nullptr);
          self.function(text.c_str(), copy.empty() ? nullptr : copy.data(), size, self.data);
        });
  }
};

constexpr auto kCreateContext = [](auto& next, auto...) {
  const uint64_t began_ns = recorder().now();
  auto errors = std::make_unique<ErrorCallback>(
      ErrorCallback{next.template argument<ErrorCallback::Function>(), next.template argument<void*>()});
  const bool is_wrapped = errors->function != nullptr;
  cl_context handle =
      is_wrapped ? next.with_changed(&ErrorCallback::call, static_cast<void*>(errors.get())) : next();
  if (handle != nullptr) {
    if (is_wrapped) std::ignore = errors.release();
    watch_for_exit();
    const auto context = std::make_shared<Context>();
    record_creation(*context, ObjectKind::kContext, began_ns);
    context->handle = handle;
    context->unpin_loader = pin_loader(next.api);
    handles<Context>().add(handle, context);
    chain().begin_with_process();
    watch_drivers_of(next.api);
    look_for_loaders_without_door();
  }
  return handle;
};

bool needs_profiling(cl_command_queue_properties asked) {
  return recorder().is_recording() && (asked & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)) == 0;
}

// `create(true)` asks the driver for profiling too. If it refuses, the application gets its own call's
// answer.
template <typename Create>
cl_command_queue create_queue(const Api& api, cl_command_queue_properties asked,
                              std::vector<cl_queue_properties> asked_list, Create create) {
  const uint64_t began_ns = recorder().now();
  cl_command_queue handle = needs_profiling(asked) ? create(true) : nullptr;
  const bool hides_profiling = handle != nullptr;
  if (handle == nullptr) handle = create(false);
  if (handle == nullptr) return nullptr;

  const auto queue = std::make_shared<Queue>(api, handle);
  set_profiling_hidden(handle, queue->device_handle, hides_profiling);
  queue->application_property_list = std::move(asked_list);
  Queue::enrol(queue, asked);
  record_creation(*queue, ObjectKind::kQueue, began_ns);
  return handle;
}

constexpr auto kCreateQueueWithProperties = [](auto& next, cl_context context, cl_device_id device,
                                               const cl_queue_properties* list, cl_int* status) {
  std::vector<cl_queue_properties> original;
  std::vector<cl_queue_properties> changed;
  cl_command_queue_properties asked = 0;
  for (const cl_queue_properties* pair = list; pair != nullptr && *pair != 0; pair += 2) {
    original.insert(original.end(), pair, pair + 2);
    if (*pair == CL_QUEUE_PROPERTIES) asked = pair[1];
    changed.insert(changed.end(),
                   {pair[0], pair[1] | (*pair == CL_QUEUE_PROPERTIES ? CL_QUEUE_PROFILING_ENABLE : 0)});
  }
  if (original == changed) changed.insert(changed.end(), {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE});
  changed.push_back(0);
  if (list != nullptr) original.push_back(0);
  return create_queue(next.api, asked, std::move(original), [&](bool with_profiling) {
    return next.with(context, device, with_profiling ? changed.data() : list, status);
  });
};

constexpr auto kGetQueueInfo = [](auto& next, cl_command_queue handle, cl_command_queue_info name,
                                  size_t room, void* value, size_t* size) {
  // Our events hold references of their own.
  if (name == CL_QUEUE_REFERENCE_COUNT) Queue::harvest_all();
  if (!is_profiling_hidden(handle)) return next();
  if (name == CL_QUEUE_PROPERTIES && next() == CL_SUCCESS && value != nullptr) {
    const auto shown =
        load<cl_command_queue_properties>(value) & ~cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE};
    std::memcpy(value, &shown, sizeof shown);
  }
  if (name == CL_QUEUE_PROPERTIES) return next.status();
  const std::shared_ptr<Queue> queue = handles<Queue>().share(handle);
  if (name != CL_QUEUE_PROPERTIES_ARRAY || !queue) return next();
  size_t drivers_size = 0;
  if (next.with(handle, name, 0, nullptr, &drivers_size) != CL_SUCCESS) return next.status();
  const auto& list = queue->application_property_list;
  return answer(list.data(), drivers_size == 0 ? 0 : list.size() * sizeof(cl_queue_properties), room, value,
                size);
};

constexpr auto kSetQueueProperty = [](auto& next, cl_command_queue handle,
                                      cl_command_queue_properties changed, cl_bool enable,
                                      cl_command_queue_properties* before) {
  if (next() != CL_SUCCESS || !is_profiling_hidden(handle)) return next.status();
  if (before != nullptr) *before &= ~cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE};
  if ((changed & CL_QUEUE_PROFILING_ENABLE) != 0 && enable != CL_FALSE)
    set_profiling_hidden(handle, nullptr, false);
  return next.status();
};

}  // namespace

void hook_queues() {
  hook<&Api::clCreateContext>(kCreateContext);
  hook<&Api::clCreateContextFromType>(kCreateContext);
  // An event that we still held would keep the context or the queue alive.
  hook_references<Context, ObjectKind::kContext, &Api::clRetainContext, &Api::clReleaseContext>(
      [](const Api&, Context& context) {
        chain().before_context_goes(context.handle);
        const bool is_idle = Queue::harvest_all();
        release_hashers(context.handle);
        if (context.destructor_callbacks.fall_due() && !is_idle) harvest_in_background();
        if (is_idle && !Queue::is_any_held_in(context.handle)) std::exchange(context.unpin_loader, [] {})();
      });
  hook_references<Queue, ObjectKind::kQueue, &Api::clRetainCommandQueue, &Api::clReleaseCommandQueue>(
      [](const Api&, Queue& queue) {
        queue_lists().keep_released(queue);
        return queue.take_over_release();
      });
  hook<&Api::clGetContextInfo>([](auto& next, cl_context handle, cl_context_info name, auto...) {
    if (name != CL_CONTEXT_REFERENCE_COUNT) return next();
    Queue::harvest_all();
    release_hashers(handle);
    chain().store_released();
    return next();
  });
  hook<&Api::clCreateSubDevices>(
      [](auto& next, cl_device_id, auto, cl_uint room, cl_device_id* made, cl_uint*) {
        if (next() == CL_SUCCESS && made != nullptr) std::for_each_n(made, room, forget_device);
        return next.status();
      });

  hook<&Api::clCreateCommandQueue>([](auto& next, cl_context context, cl_device_id device,
                                      cl_command_queue_properties asked, cl_int* status) {
    return create_queue(next.api, asked, {}, [&](bool with_profiling) {
      return next.with(context, device, asked | (with_profiling ? CL_QUEUE_PROFILING_ENABLE : 0), status);
    });
  });
  hook<&Api::clCreateCommandQueueWithProperties>(kCreateQueueWithProperties);
  hook_extension<decltype(Api::clCreateCommandQueueWithProperties)>("clCreateCommandQueueWithPropertiesKHR",
                                                                    kCreateQueueWithProperties);
  hook<&Api::clGetCommandQueueInfo>(kGetQueueInfo);
  hook<&Api::clSetCommandQueueProperty>(kSetQueueProperty);
  hook<&Api::clFinish>([](auto& next, cl_command_queue handle) {
    // Shared, since another thread may release it meanwhile.
    const std::shared_ptr<Queue> queue = handles<Queue>().share(handle);
    if (!queue) return next();
    const CommandRef last = is_watching_calls ? call_log().last_of(*queue) : CommandRef();
    queue->finish_and_harvest([&] {
      TimedWait wait(queue->id);
      next();
      wait.end();
      return next.status();
    });
    if (is_watching_calls) call_log().learn_through(next.name, last);
    chain().note_wait();
    return next.status();
  });
}

}  // namespace clc::layer
