#pragma once

#include <initializer_list>

#include "tests/apps/support/session.hpp"

using CaseFunction = void (*)(Session&);

// Adds a file's cases to the program, each as "topic.name".
struct Topic {
  Topic(const std::string& topic, std::initializer_list<std::pair<const char*, CaseFunction>> cases);
};

inline cl_version extension_version(Session& cl, const char* name) {
  cl.need_extension(name);
  for (const auto& extension :
       info_list<cl_name_version>(clGetDeviceInfo, cl.device, CL_DEVICE_EXTENSIONS_WITH_VERSION))
    if (std::string_view(extension.name) == name) return extension.version;
  return 0;
}
