#include "walker/graph/pseudonyms.h"

#include <sys/random.h>
#include <unistd.h>

#include "walker/failed_check.h"

// Node's own OpenSSL. Unlike its newer calls these take no lock, which another thread could have
// held at the fork. They are declared here because some builds of Node come without the header.
extern "C" {
[[gnu::weak]] int SHA256_Init(void* state);
[[gnu::weak]] int SHA256_Update(void* state, const void* data, size_t bytes);
[[gnu::weak]] int SHA256_Final(void* digest, void* state);
}

namespace heapline::walker {

bool Pseudonyms::areAvailable() { return SHA256_Init != nullptr; }

Pseudonyms::Pseudonyms() {
  check(getentropy(key_.data(), sizeof key_) == 0, "the system gives no random bytes");
}

uint64_t Pseudonyms::of(std::string_view text) const {
  std::array<uint64_t, 16> state{};  // A SHA256_CTX has 112 bytes.
  std::array<uint64_t, 4> digest{};
  SHA256_Init(state.data());
  SHA256_Update(state.data(), key_.data(), key_.size());
  SHA256_Update(state.data(), text.data(), text.size());
  SHA256_Final(digest.data(), state.data());
  return digest[0] >> 12U;
}

}  // namespace heapline::walker
