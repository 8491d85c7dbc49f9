#include "core/system/fault_guard.h"

#ifndef _WIN32
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <csetjmp>
#include <csignal>
#include <mutex>

namespace heapline {
namespace {

constexpr std::array kFaults = {SIGSEGV, SIGBUS};

std::mutex guardsMutex;
int guardCount = 0;
std::array<struct sigaction, kFaults.size()> earlierActions;
// A thread_local variable would call malloc at its first use, inside the handler.
pthread_key_t landingKey;

// What a guarded thread does about a fault.
class Landing {
 public:
  explicit Landing(const std::function<bool(Address)>& wasReadable) : wasReadable_(wasReadable) {}
  Landing(const Landing&) = delete;
  Landing& operator=(const Landing&) = delete;
  ~Landing() {
    for (size_t at = 0; at < count_; at++) munmap(zeroPages_[at], pageBytes_);
  }

  // Returns if the read is worth another try.
  void handle(const siginfo_t& fault) {
    const auto address = reinterpret_cast<Address>(fault.si_addr);
    if (fault.si_signo != SIGSEGV || fault.si_code != SEGV_MAPERR || count_ == zeroPages_.size() ||
        !wasReadable_(address))
      siglongjmp(place, 1);
    // Only as a wish, since another thread may have mapped something there by now.
    void* page = static_cast<char*>(fault.si_addr) - address % pageBytes_;
    zeroPages_[count_] = mmap(page, pageBytes_, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    count_ = count_ + 1;
  }

  sigjmp_buf place{};

 private:
  const std::function<bool(Address)>& wasReadable_;
  const size_t pageBytes_ = static_cast<size_t>(getpagesize());
  std::array<void* volatile, 1024> zeroPages_{};
  volatile size_t count_ = 0;
};

void onFault(int signal, siginfo_t* info, void* context) {
  const bool wasSent = info->si_code <= 0;  // By kill(), and not by the processor.
  if (void* landing = wasSent ? nullptr : pthread_getspecific(landingKey))
    return static_cast<Landing*>(landing)->handle(*info);
  // WebAssembly in another thread relies on this.
  const struct sigaction& earlier = earlierActions[signal == kFaults[0] ? 0 : 1];
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
    sigaction(signal, &earlier, nullptr);  // A real fault then comes again.
    if (wasSent) raise(signal);
  } else if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(signal, info, context);
  } else {
    earlier.sa_handler(signal);
  }
}

class Guard {
 public:
  explicit Guard(Landing* landing) {
    [[maybe_unused]] static const int kOnce = pthread_key_create(&landingKey, nullptr);
    pthread_setspecific(landingKey, landing);
    const std::scoped_lock lock(guardsMutex);
    if (guardCount++ > 0) return;
    struct sigaction action {};
    action.sa_sigaction = onFault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (size_t at = 0; at < kFaults.size(); at++) {
      sigaction(kFaults[at], nullptr, &earlierActions[at]);
      sigaction(kFaults[at], &action, nullptr);
    }
  }
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  ~Guard() {
    pthread_setspecific(landingKey, nullptr);
    const std::scoped_lock lock(guardsMutex);
    if (--guardCount > 0) return;
    for (size_t at = 0; at < kFaults.size(); at++)
      sigaction(kFaults[at], &earlierActions[at], nullptr);
  }
};

}  // namespace

bool runGuarded(const std::function<void()>& work,
                const std::function<bool(Address)>& wasReadable) {
  Landing landing(wasReadable);
  const Guard guard(&landing);
  if (sigsetjmp(landing.place, 1) != 0) return false;
  work();
  return true;
}

}  // namespace heapline

#endif
