#include "capture/fork/pool_parking.h"

#include <condition_variable>
#include <mutex>

#include "capture/isolate/v8_compat.h"

namespace heapline {

struct PoolParking::Lot {
  std::mutex mutex;
  std::condition_variable changed;
  int parked = 0;
  bool isReleased = false;
};

class PoolParking::Task final : public v8::Task {
 public:
  explicit Task(std::shared_ptr<Lot> lot) : lot_(std::move(lot)) {}
  void Run() override {
    std::unique_lock lock(lot_->mutex);
    lot_->parked++;
    lot_->changed.notify_all();
    lot_->changed.wait(lock, [&] { return lot_->isReleased; });
  }

 private:
  std::shared_ptr<Lot> lot_;
};

// Posts a task for each helper thread. The tasks wait until this object is destroyed.
class PoolParking::Occupation {
 public:
  // Node's count includes its timer thread, which takes no tasks.
  explicit Occupation(v8::Platform& platform) : helpers_(platform.NumberOfWorkerThreads() - 1) {
    for (int i = 0; i < helpers_; i++) compat::postTask(platform, std::make_unique<Task>(lot_));
  }
  Occupation(const Occupation&) = delete;
  Occupation& operator=(const Occupation&) = delete;
  ~Occupation() {
    const std::scoped_lock lock(lot_->mutex);
    lot_->isReleased = true;
    lot_->changed.notify_all();
  }

  bool waitUntilFull(double timeoutMs) {
    std::unique_lock lock(lot_->mutex);
    return lot_->changed.wait_for(lock, std::chrono::duration<double, std::milli>(timeoutMs),
                                  [&] { return lot_->parked == helpers_; });
  }

 private:
  std::shared_ptr<Lot> lot_ = std::make_shared<Lot>();
  int helpers_;
};

PoolParking::PoolParking(v8::Platform& platform) {
  static auto* const mutex = new std::mutex();
  static auto* const current = new std::weak_ptr<Occupation>();
  const std::scoped_lock lock(*mutex);
  occupation_ = current->lock();
  if (!occupation_) *current = occupation_ = std::make_shared<Occupation>(platform);
}

bool PoolParking::waitUntilParked(double timeoutMs) {
  return occupation_->waitUntilFull(timeoutMs);
}

}  // namespace heapline
