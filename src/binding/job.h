// Runs work that grows with the heap on Node's thread pool, and settles a promise with the result.
#pragma once

#include <napi.h>

#include <functional>
#include <memory>

#include "core/base/progress.h"

namespace heapline {

// The work runs off the loop and must not touch JavaScript. What it returns runs on the loop.
using JobResult = std::function<Napi::Value(Napi::Env)>;
using JobWork = std::function<JobResult(Progress&)>;

// `progress` is a handle from createProgress.
Napi::Value runJob(Napi::Value progress, JobWork work);

JobResult textResult(std::string text);

void exportJobs(Napi::Object exports);

}  // namespace heapline
