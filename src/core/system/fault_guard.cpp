#include "core/system/fault_guard.h"

#ifndef _WIN32
#include <pthread.h>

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

void onFault(int signal, siginfo_t* info, void* context) {
  if (void* landing = pthread_getspecific(landingKey))
    siglongjmp(*static_cast<sigjmp_buf*>(landing), 1);
  // WebAssembly in another thread relies on this.
  const struct sigaction& earlier = earlierActions[signal == kFaults[0] ? 0 : 1];
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN)
    sigaction(signal, &earlier, nullptr);  // The fault then comes again.
  else if ((earlier.sa_flags & SA_SIGINFO) != 0)
    earlier.sa_sigaction(signal, info, context);
  else
    earlier.sa_handler(signal);
}

class Guard {
 public:
  explicit Guard(sigjmp_buf* landing) {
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

bool runGuarded(const std::function<void()>& work) {
  sigjmp_buf landing;
  const Guard guard(&landing);
  if (sigsetjmp(landing, 1) != 0) return false;
  work();
  return true;
}

}  // namespace heapline

#endif
