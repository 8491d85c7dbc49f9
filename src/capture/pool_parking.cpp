#include "capture/pool_parking.h"

#include <condition_variable>
#include <mutex>

#include "capture/v8_compat.h"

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

// Node's count includes its timer thread, which takes no tasks.
PoolParking::PoolParking(v8::Platform& platform)
    : lot_(std::make_shared<Lot>()), helpers_(platform.NumberOfWorkerThreads() - 1) {
  for (int i = 0; i < helpers_; i++) compat::postTask(platform, std::make_unique<Task>(lot_));
}

PoolParking::~PoolParking() {
  const std::scoped_lock lock(lot_->mutex);
  lot_->isReleased = true;
  lot_->changed.notify_all();
}

bool PoolParking::waitUntilParked(double timeoutMs) {
  std::unique_lock lock(lot_->mutex);
  return lot_->changed.wait_for(lock, std::chrono::duration<double, std::milli>(timeoutMs),
                                [&] { return lot_->parked == helpers_; });
}

}  // namespace heapline
