#include "binding/job.h"

#include "binding/calls.h"

namespace heapline {
namespace {

// process.exit() runs static destructors such as this one, and then joins the pool's threads.
// Cancelling here keeps it from waiting for a long job to finish.
const struct CancelAtExit {
  ~CancelAtExit() { Progress::cancelAll(); }
} kCancelAtExit;

class Job final : public Napi::AsyncWorker {
 public:
  Job(Napi::Env env, std::shared_ptr<Progress> progress, JobWork work)
      : AsyncWorker(env, "heapline"),
        deferred_(env),
        progress_(std::move(progress)),
        work_(std::move(work)) {}

  [[nodiscard]] Napi::Promise promise() const { return deferred_.Promise(); }

 private:
  void Execute() override {
    try {
      progress_->throwIfCancelled();
      result_ = work_(*progress_);
    } catch (...) {
      failure_ = std::current_exception();
    }
    work_ = nullptr;  // Frees a closed heap here rather than on the loop.
  }

  void OnOK() override {
    if (failure_) {
      deferred_.Reject(toJsError(Env(), failure_).Value());
    } else {
      deferred_.Resolve(result_(Env()));
    }
  }

  Napi::Promise::Deferred deferred_;
  std::shared_ptr<Progress> progress_;
  JobWork work_;
  JobResult result_;
  std::exception_ptr failure_;
};

Napi::Value createProgress(const Call& call) {
  return makeHandle(call.Env(), std::make_shared<Progress>());
}

Napi::Value readProgress(const Call& call) {
  const Progress& progress = *handleValue<Progress>(call[0]);
  Napi::Object result = Napi::Object::New(call.Env());
  result.Set("phase", progress.phase());
  result.Set("fraction", progress.fraction());
  return result;
}

Napi::Value cancel(const Call& call) {
  handleValue<Progress>(call[0])->cancel();
  return {};
}

}  // namespace

Napi::Value runJob(Napi::Value progress, JobWork work) {
  auto* job = new Job(progress.Env(), handleValue<Progress>(progress), std::move(work));
  job->Queue();  // It deletes itself when done.
  return job->promise();
}

JobResult textResult(std::string text) {
  return [text = std::move(text)](Napi::Env env) { return Napi::String::New(env, text); };
}

void exportJobs(Napi::Object exports) {
  exportFunction<createProgress>(exports, "createProgress");
  exportFunction<readProgress>(exports, "readProgress");
  exportFunction<cancel>(exports, "cancel");
}

}  // namespace heapline
