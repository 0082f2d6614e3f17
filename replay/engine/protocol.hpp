#pragma once

#include "replay/engine/devices.hpp"
#include "replay/engine/experiment.hpp"

// What the engine and its workers say to each other. Both come from one build, so there are no versions.
namespace clc::replay {

// A worker starts with its socket and the file of its Activity on these.
constexpr int kSocketDescriptor = 3;
constexpr int kActivityDescriptor = 4;

struct Order {
  std::optional<WorkloadAddress> workload;  // none to list the devices
  uint64_t device = 0;                      // among the driver's own
  Experiment experiment;
  Job job;
  fs::path working_folder;  // that its paths count from
};

struct Reply {
  std::optional<Delivery> delivery;  // then another reply follows
  std::vector<DeviceInfo> devices;
  Observation seen;
  bool has_lost_device = false;  // then only a new worker can use it
  std::string fatal;             // a failure that is none of the workload's, the device's or the capture's
};

// Each returns false if the other side is gone.
bool send_message(int socket, const Order& order);
bool send_message(int socket, const Reply& reply);
bool receive_message(int socket, Order& order);
bool receive_message(int socket, Reply& reply);

}  // namespace clc::replay
