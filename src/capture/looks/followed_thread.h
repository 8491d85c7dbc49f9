// A thread under `heapline run`, from its start to its end. It samples what the thread allocates,
// and takes a census now and then, at each new peak, at the heap limit and at the exit. No
// JavaScript takes part, so a loop that never yields is seen too. Call its methods only on the
// isolate's own thread.
#pragma once

#include <memory>

#include "capture/isolate/mailbox.h"
#include "capture/looks/journal.h"
#include "capture/looks/observed_thread.h"
#include "capture/looks/peak_watch.h"
#include "capture/snapshots/snapshot_order.h"
#include "capture/triggers/heap_limit.h"

namespace heapline {

class FollowedThread {
 public:
  struct Settings {
    std::string stem;  // See Journal.
    std::string scriptFolder;
    std::string ownFolder;
    SnapshotOptions snapshot;
    uint64_t heapLimitBytes = 0;
    bool isWorker = false;
    bool isAmongFirst = false;   // See Journal.
    bool isPooled = false;       // See Journal.
    bool samplesNative = false;  // From the start, and not only once native memory has grown.
    bool isPeakOnly = false;     // For the watcher's record, which is no basis for a verdict.
    bool hasPeakLimit = false;   // The peak's figure decides, and so is worth more looks.
  };

  // Throws UNSUPPORTED where there is no walker.
  FollowedThread(IsolateState& state, Settings settings);
  FollowedThread(const FollowedThread&) = delete;
  FollowedThread& operator=(const FollowedThread&) = delete;
  ~FollowedThread();

  [[nodiscard]] bool isPeakOnly() const;
  // Stops sampling for good, because the program wants V8's one sampler for itself.
  void giveWay();
  // Call when the process is about to exit. It takes a last census, if that would tell more.
  void finish();

 private:
  // The state that tasks on the capture queue use. They can outlive the isolate's thread.
  struct Shared;
  static void takeReading(const std::shared_ptr<Shared>& shared);
  static void profileNative(Shared& shared);
  static void takeCensus(Shared& shared, Occasion occasion, size_t peakLook = 0,
                         const AdaptCensus& adapt = nullptr);
  static PeakWatch::Settings watchPeaks(const std::shared_ptr<Shared>& shared);
  static void onMajorCollection(v8::Isolate* isolate, v8::GCType type, v8::GCCallbackFlags flags,
                                void* self);

  void readSamples();
  // Returns the journal's event for a census of this moment.
  nlohmann::json beginCensus(Occasion occasion, bool isForPeak, AllocationProfile& profile);

  v8::Isolate* isolate_;
  std::shared_ptr<Shared> shared_;
  ObservedThread observed_;
  bool isSampling_ = false;
  bool isOver_ = false;
  // The samples as they were last read. Reading them allocates on the heap, so the census at the
  // heap limit has to make do with this copy.
  AllocationProfile samples_;
  uint64_t heapBytesAtSamples_ = 0;
  std::vector<SampledInterval> intervals_{1};  // The first one is empty, and ends at the start.
  HeapLimitWatch heapLimit_;
  std::optional<PeakWatch> peaks_;
};

}  // namespace heapline
