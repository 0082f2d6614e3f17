#include "icd_layer/hooks/install.hpp"
#include "icd_layer/host_calls/call_log.hpp"
#include "icd_layer/objects/memory.hpp"
#include "icd_layer/objects/program.hpp"
#include "icd_layer/objects/queue.hpp"
#include "icd_layer/snapshot/stand_ins.hpp"

// The application's callbacks on events, and on objects that are destroyed.
namespace clc::layer {
namespace {

void let_go_of(cl_event event) {
  stand_ins().release(event);
  if (is_watching_calls) call_log().release(event);
}

struct EventCallback {
  const Api& api;
  void(CL_CALLBACK* function)(cl_event, cl_int, void*);
  void* data;
  Hazard hazard = Hazard::host_code();
  Event kept;  // while it waits for another thread

  static void CL_CALLBACK call(cl_event event, cl_int status, void* data) {
    const std::shared_ptr<EventCallback> self(static_cast<EventCallback*>(data));
    if (must_hand_callback_on() && self->api.clRetainEvent(event) == CL_SUCCESS)
      self->kept = Event(self->api, event);
    const auto callback = [self, event, status] {
      if (is_watching_calls && status <= CL_COMPLETE)
        contain_failure([&] { call_log().learn("a callback", {&event, 1}); });
      self->function(event, status, self->data);
      const OnSide side(Side::kDriver);
      let_go_of(event);
      self->kept = Event();
      self->hazard = Hazard();
    };
    call_application(callback, event);
  }
};

// A snapshot may have run the command earlier than the application expects.
bool is_too_late_for_callback(const Api& api, cl_event event) {
  auto* const handle = query<cl_command_queue>(api.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
  const std::shared_ptr<Queue> queue = handles<Queue>().share(handle);
  return queue && queue->device.quirks.drops_late_callbacks &&
         Event::retain(api, event).status() == CL_COMPLETE;
}

constexpr auto kSetEventCallback = [](auto& next, cl_event event, cl_int when, auto function, void* data) {
  if (function == nullptr) return next();
  auto callback = std::make_unique<EventCallback>(EventCallback{next.api, function, data});
  // The callback may ask about the event after the application has released it.
  stand_ins().retain(event);
  if (is_watching_calls) call_log().retain(event);
  if (event != nullptr && when >= CL_COMPLETE && when <= CL_SUBMITTED && !InCallback::is_for(event) &&
      is_too_late_for_callback(next.api, event)) {
    const OnSide as_other_drivers_do(Side::kDriver);
    EventCallback::call(event, when, callback.release());
  } else if (next.with(event, when, &EventCallback::call, callback.get()) == CL_SUCCESS) {
    std::ignore = callback.release();
  } else {
    let_go_of(event);
  }
  return next.status();
};

template <typename Handle>
struct DestructorCallback {
  void(CL_CALLBACK* function)(Handle, void*);
  void* data;
  std::shared_ptr<Hazard> once_due = std::make_shared<Hazard>();

  static void CL_CALLBACK call(Handle handle, void* data) {
    const std::unique_ptr<DestructorCallback> owned(static_cast<DestructorCallback*>(data));
    call_application([self = std::move(*owned), handle] { self.function(handle, self.data); });
  }
};

template <typename T>
constexpr auto kSetDestructorCallback = [](auto& next, auto handle, auto function, void* data) {
  using Callback = DestructorCallback<decltype(handle)>;
  if (function == nullptr) return next();
  auto callback = std::make_unique<Callback>(Callback{function, data});
  if (next.with(handle, &Callback::call, callback.get()) != CL_SUCCESS) return next.status();
  const auto once_due = callback.release()->once_due;
  if (const auto object = handles<T>().share(handle)) object->destructor_callbacks.add(once_due);
  return next.status();
};

}  // namespace

void hook_callbacks() {
  hook<&Api::clSetEventCallback>(kSetEventCallback);
  hook<&Api::clSetMemObjectDestructorCallback>(kSetDestructorCallback<Memory>);
  hook<&Api::clSetContextDestructorCallback>(kSetDestructorCallback<Context>);
  hook<&Api::clSetProgramReleaseCallback>(kSetDestructorCallback<Program>);
}

}  // namespace clc::layer
