#pragma once

#include "replay/worker/costs/yardsticks.hpp"
#include "replay/worker/session.hpp"

namespace clc::replay {

// What things cost on a device with all its compute units at work, in nanoseconds. Each is measured when it
// is first asked for, and kept in the user's cache.
class Prices {
 public:
  Prices(Session& session, bool has_relaxed_math);

  // Once, without the traffic of an access.
  double of(const probe::Operation& operation, bool is_contended);
  // Whether a function takes as long as several additions.
  bool is_costly(const probe::Operation& function);
  // For a launch whose memory has so many bytes.
  Peaks peaks(uint64_t span);

 private:
  // 0 if the device cannot run it.
  double of(const Yardstick& yardstick);
  double measure(const Yardstick& yardstick) const;

  Session& session_;
  const std::string options_;
  const fs::path folder_;
  std::map<std::string, double> known_;
};

}  // namespace clc::replay
