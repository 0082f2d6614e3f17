#pragma once

#include "replay/engine/devices.hpp"
#include "replay/engine/experiment.hpp"

// What the engine and its workers say to each other. Both come from one build, so there are no versions.
namespace clc::replay {

// A worker starts with its socket and the file of its Activity on these.
constexpr int kSocketDescriptor = 3;
constexpr int kActivityDescriptor = 4;

struct LaunchAddress {
  uint64_t process = 0;
  uint64_t launch = 0;
};

struct Request {
  std::optional<LaunchAddress> launch;  // none to list the devices
  uint64_t device = 0;                  // among the driver's own
  Experiment experiment;
  fs::path working_folder;                 // that its paths count from
  std::optional<format::Excerpt> capture;  // unless it is that of the last request
};

struct Reply {
  std::vector<DeviceInfo> devices;
  Outcome outcome;
  Measurement measurement;
  std::vector<std::string> notes;
  std::string fatal;  // a failure that is none of the launch's, the device's or the capture's
};

// Each returns false if the other side is gone.
bool send_message(int socket, const Request& request);
bool send_message(int socket, const Reply& reply);
bool receive_message(int socket, Request& request);
bool receive_message(int socket, Reply& reply);

}  // namespace clc::replay
