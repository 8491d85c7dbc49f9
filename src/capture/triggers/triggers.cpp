#include "capture/triggers/triggers.h"

#include "capture/fork/capture_queue.h"
#include "capture/recorders/memory.h"
#include "capture/triggers/dispatcher.h"
#include "core/base/text.h"
#include "core/format/output_file.h"

namespace heapline {

Triggers::Triggers(v8::Isolate* isolate, ArmedThread thread)
    : isolate_(isolate),
      thread_(std::make_shared<const ArmedThread>(std::move(thread))),
      socketProblem_(Dispatcher::instance().add(thread_)),
      awaitsThreshold_(thread_->settings.heapThresholdBytes > 0) {
  if (thread_->settings.onOom)
    heapLimit_.emplace(isolate_, thread_->threadId != 0, [this] { captureAtHeapLimit(thread_); });
  if (awaitsThreshold_)
    isolate_->AddGCEpilogueCallback(onMajorCollection, this, v8::kGCTypeMarkSweepCompact);
  // An earlier process may have been killed in the middle of a capture, and left a temporary file.
  CaptureQueue::instance().post(
      [folder = thread_->settings.folder.path] { removeAbandonedFiles(pathFromUtf8(folder)); });
}

Triggers::~Triggers() {
  Dispatcher::instance().remove(thread_);
  if (thread_->settings.heapThresholdBytes > 0)
    isolate_->RemoveGCEpilogueCallback(onMajorCollection, this);
}

void Triggers::onMajorCollection(v8::Isolate* isolate, v8::GCType, v8::GCCallbackFlags,
                                 void* self) {
  auto& triggers = *static_cast<Triggers*>(self);
  // heapline's own collections are ignored. They may be running in a forked child, where the
  // queue's thread does not exist.
  if (!triggers.awaitsThreshold_ || OwnCollections::active() ||
      readMemory(isolate).heapBytes < triggers.thread_->settings.heapThresholdBytes)
    return;
  triggers.awaitsThreshold_ = false;
  queueCaptures({triggers.thread_}, {"snapshot"}, "threshold", [](const auto&) {});
}

}  // namespace heapline
