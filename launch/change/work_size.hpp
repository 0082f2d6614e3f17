#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace clc {

using WorkSize = std::vector<uint64_t>;  // a local one is empty where the driver chooses

uint64_t items_in(const WorkSize& size);
bool divides(const WorkSize& local, const WorkSize& global);
// Along any axis.
bool exceeds(const WorkSize& size, const WorkSize& other);
// To whole work-groups.
WorkSize rounded_up(WorkSize global, const WorkSize& local);

// "16,16", or "16x16" as the tables print it. They throw Error. A local size may be "auto".
WorkSize parse_local_size(std::string_view text);
WorkSize parse_global_size(std::string_view text);
// A global id, which may also stand in parentheses as findings print it.
WorkSize parse_work_item(std::string_view text);

// Whether a launch has that work-item. An axis that either leaves out has only 0.
bool has_work_item(const WorkSize& global, const WorkSize& offset, const WorkSize& id);

// The application sized a local-memory argument for its own work-group, so it grows with a larger one.
uint64_t grown_local_bytes(uint64_t bytes, const WorkSize& own_group, const WorkSize& group);

}  // namespace clc
