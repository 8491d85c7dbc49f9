#include "capture/recorders/object_ids.h"

#include "capture/recorders/memory.h"
#include "core/base/unique_name.h"

namespace heapline {

ObjectIds::Lease::Lease(ObjectIds& ids) : ids_(ids) {
  ids_.epoch();
  ids_.leases_++;
}

ObjectIds::Lease::~Lease() {
  if (--ids_.leases_ == 0) ids_.clear();
}

ObjectIds::ObjectIds(v8::Isolate* isolate) : isolate_(isolate) {
  const v8::HandleScope scope(isolate_);
  witness_.Reset(isolate_, v8::Symbol::New(isolate_));
}

v8::SnapshotObjectId ObjectIds::currentWitnessId() const {
  const v8::HandleScope scope(isolate_);
  return isolate_->GetHeapProfiler()->GetObjectId(witness_.Get(isolate_));
}

const std::string& ObjectIds::epoch() {
  if (epoch_.empty() || (witnessId_ != 0 && currentWitnessId() != witnessId_)) {
    renameEpoch();
    witnessId_ = 0;
  }
  return epoch_;
}

void ObjectIds::renameEpoch() { epoch_ = uniqueName(); }

void ObjectIds::keep() {
  if (!kept_) kept_.emplace(*this);
}

void ObjectIds::lendToChild() {
  const OwnCollections own;
  lent_.emplace_back(*this);
  isolate_->GetHeapProfiler()->StartTrackingHeapObjects(false);
  noteAssigned();
  isTracing_.reset();
}

void ObjectIds::takeBack(std::optional<bool> isTracing) {
  if (!isTracing_.has_value()) isTracing_ = isTracing;  // Otherwise newer knowledge stands.
  lent_.pop_back();
}

void ObjectIds::noteAssigned() { witnessId_ = currentWitnessId(); }

void ObjectIds::clear() {
  // A lease that saw no ids assigned has nothing to undo. Whoever is tracing needs the ids.
  if (witnessId_ == 0 || isTracing()) return;
  // If the child failed, it is not known whether V8 is tracing, so tracing is stopped to make the
  // clearing safe. That can end a debugger's recording, which is a smaller loss than a program that
  // stays slow.
  if (!isTracing_.has_value()) isolate_->GetHeapProfiler()->StopTrackingHeapObjects();
  isolate_->GetHeapProfiler()->ClearObjectIds();
  isTracing_ = false;
  witnessId_ = 0;
  epoch_.clear();
}

}  // namespace heapline
