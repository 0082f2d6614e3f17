#pragma once

#include "replay/plan/survey.hpp"

namespace clc::replay {

// Adds what is wrong with the host's calls to the report. Probes on that device say which bytes launches use.
void review_host(Survey& survey);

// For a request to sanitize a capture in which no launch can run: the report on its host's calls. None for
// any other, and where there is nothing to tell.
std::optional<Report> review_host_alone(const format::Capture& capture, const Request& request,
                                        Listener& listener);

}  // namespace clc::replay
