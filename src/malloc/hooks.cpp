#include "malloc/hooks.h"

#include <pthread.h>
#include <sys/mman.h>

#include <array>
#include <cstdio>

#include "malloc/sampling.h"

// A hook must not be noexcept: `new` throws through it, and a cancelled thread unwinds through it.

namespace heapline::native {
namespace {

using Family = Hook::Family;

template <size_t kLength>
struct Name {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): it lets a string literal be a template's argument.
  constexpr Name(const char (&literal)[kLength]) : text(std::to_array(literal)) {}
  std::array<char, kLength> text;
};

template <Name kName>
void* real = nullptr;

template <Name kName, typename Result, typename... Arguments>
Result callReal(Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(real<kName>)(arguments...);
}

// The type of an argument that is only passed on. One hook can serve functions that take different
// numbers of them, because arguments are in registers, where surplus ones do no harm.
using Word = uintptr_t;

template <Name kName>
void* sizeFirst(size_t bytes, Word second, Word third) {
  return noteBlock(callReal<kName, void*>(bytes, second, third), bytes,
                   __builtin_return_address(0));
}

template <Name kName>
void* sizeSecond(Word alignment, size_t bytes) {
  return noteBlock(callReal<kName, void*>(alignment, bytes), bytes, __builtin_return_address(0));
}

void* onCalloc(size_t count, size_t bytes) {
  return noteBlock(callReal<"calloc", void*>(count, bytes), count * bytes,
                   __builtin_return_address(0));
}

int onPosixMemalign(void** block, Word alignment, size_t bytes) {
  const int error = callReal<"posix_memalign", int>(block, alignment, bytes);
  if (error == 0) noteBlock(*block, bytes, __builtin_return_address(0));
  return error;
}

// A block is forgotten before it is freed, since another thread can get its address at once.
void* onRealloc(void* block, size_t bytes) {
  forgetBlock(block);
  return noteBlock(callReal<"realloc", void*>(block, bytes), bytes, __builtin_return_address(0));
}

template <Name kName>
void release(void* block, Word second, Word third) {
  forgetBlock(block);
  callReal<kName, void>(block, second, third);
}

template <Name kName>
void* map(void* wanted, size_t bytes, int protection, int flags, int file, off_t offset) {
  void* start = callReal<kName, void*>(wanted, bytes, protection, flags, file, offset);
  if (start == MAP_FAILED) return start;
  forgetMapped(start, bytes);
  if ((flags & MAP_ANONYMOUS) != 0) noteMapped(start, bytes, __builtin_return_address(0));
  return start;
}

int onMunmap(void* start, size_t bytes) {
  forgetMapped(start, bytes);
  return callReal<"munmap", int>(start, bytes);
}

void* onMremap(void* old, size_t oldBytes, size_t bytes, int flags, void* wanted) {
  const bool wasSampled = forgetMapped(old, oldBytes);
  void* start = callReal<"mremap", void*>(old, oldBytes, bytes, flags, wanted);
  if (wasSampled && start != MAP_FAILED) noteMapped(start, bytes, __builtin_return_address(0));
  return start;
}

// V8 reserves the addresses of a WebAssembly memory all at once, and each time that it grows, makes
// a longer range from the same start writable. It does not do that for its heap. So such a call
// counts as an allocation of the difference.
int onMprotect(void* start, size_t bytes, int protection) {
  struct Opened {
    std::atomic<void*> start;
    std::atomic<size_t> bytes;
  };
  constexpr unsigned kBits = 8;
  static std::array<Opened, size_t{1} << kBits> latest;
  const int error = callReal<"mprotect", int>(start, bytes, protection);
  if (error != 0) return error;
  Opened& opened = latest[hot::hash(reinterpret_cast<Address>(start), kBits)];
  const bool isOpen = protection == (PROT_READ | PROT_WRITE);
  const size_t before = opened.bytes.exchange(isOpen ? bytes : SIZE_MAX);
  if (opened.start.exchange(start) == start && isOpen && before < bytes)
    noteGrown(static_cast<char*>(start) + before, bytes - before, __builtin_return_address(0));
  return error;
}

template <Name kName, NativeKind kKind>
int numbered(Word first, Word second, Word third, Word fourth) {
  const int number = callReal<kName, int>(first, second, third, fourth);
  // In its child, fork gives 0.
  if (number > 0) noteResource(kKind, static_cast<Word>(number), __builtin_return_address(0));
  return number;
}

template <Name kName>
FILE* stream(const char* path, const char* mode) {
  FILE* file = callReal<kName, FILE*>(path, mode);
  if (file != nullptr)
    noteResource(NativeKind::kFile, static_cast<Word>(fileno(file)), __builtin_return_address(0));
  return file;
}

int onSocketpair(Word domain, Word type, Word protocol, int* ends) {
  const int error = callReal<"socketpair", int>(domain, type, protocol, ends);
  for (int end = 0; error == 0 && end < 2; end++)
    noteResource(NativeKind::kSocket, static_cast<Word>(ends[end]), __builtin_return_address(0));
  return error;
}

template <Name kName>
int spawn(pid_t* pid, Word path, Word actions, Word attributes, Word arguments, Word environment) {
  const int error = callReal<kName, int>(pid, path, actions, attributes, arguments, environment);
  if (error == 0 && pid != nullptr)
    noteResource(NativeKind::kChild, static_cast<Word>(*pid), __builtin_return_address(0));
  return error;
}

struct ThreadStart {
  void* (*routine)(void*);
  void* argument;
  Word number;
};

// It ends in a tail call, so that heapline is not on the thread's stack.
void* startSampledThread(void* given) {
  struct Ending {
    Word number = 0;
    ~Ending() { forgetResource(NativeKind::kThread, number); }
  };
  static thread_local Ending ending;
  const ThreadStart start = *static_cast<ThreadStart*>(given);
  callReal<"free", void>(given);
  ending.number = start.number;
  return start.routine(start.argument);
}

int onPthreadCreate(pthread_t* thread, Word attributes, void* (*routine)(void*), void* argument) {
  static std::atomic<Word> threads = 0;
  const Word number = ++threads;
  auto* start = noteResource(NativeKind::kThread, number, __builtin_return_address(0))
                    ? callReal<"malloc", ThreadStart*>(sizeof(ThreadStart))
                    : nullptr;
  if (start == nullptr)
    return callReal<"pthread_create", int>(thread, attributes, routine, argument);
  *start = {routine, argument, number};
  const int error = callReal<"pthread_create", int>(thread, attributes, &startSampledThread, start);
  if (error != 0) {
    forgetResource(NativeKind::kThread, number);
    callReal<"free", void>(start);
  }
  return error;
}

template <Name kName, typename Function>
Hook hook(Family family, Function* replacement) {
  return {kName.text.data(), family, reinterpret_cast<void*>(replacement), &real<kName>};
}

template <Name kName>
Hook allocator(Family family) {
  return hook<kName>(family, sizeFirst<kName>);
}

template <Name kName>
Hook releaser(Family family) {
  return hook<kName>(family, release<kName>);
}

template <Name kName, NativeKind kKind = NativeKind::kFile>
Hook opener() {
  return hook<kName>(Family::kOther, numbered<kName, kKind>);
}

}  // namespace

std::span<const Hook> hooks() {
  static const std::array all = {
      allocator<"malloc">(Family::kMalloc),
      allocator<"valloc">(Family::kMalloc),
      hook<"calloc">(Family::kMalloc, onCalloc),
      hook<"realloc">(Family::kMalloc, onRealloc),
      hook<"posix_memalign">(Family::kMalloc, onPosixMemalign),
      hook<"memalign">(Family::kMalloc, sizeSecond<"memalign">),
      hook<"aligned_alloc">(Family::kMalloc, sizeSecond<"aligned_alloc">),
      releaser<"free">(Family::kMalloc),
      releaser<"free_sized">(Family::kMalloc),
      // The forms of `new` and `delete`: for arrays, without exceptions, aligned and sized.
      allocator<"_Znwm">(Family::kNew),
      allocator<"_Znam">(Family::kNew),
      allocator<"_ZnwmRKSt9nothrow_t">(Family::kNew),
      allocator<"_ZnamRKSt9nothrow_t">(Family::kNew),
      allocator<"_ZnwmSt11align_val_t">(Family::kNew),
      allocator<"_ZnamSt11align_val_t">(Family::kNew),
      releaser<"_ZdlPv">(Family::kNew),
      releaser<"_ZdaPv">(Family::kNew),
      releaser<"_ZdlPvm">(Family::kNew),
      releaser<"_ZdaPvm">(Family::kNew),
      releaser<"_ZdlPvSt11align_val_t">(Family::kNew),
      releaser<"_ZdaPvSt11align_val_t">(Family::kNew),
      releaser<"_ZdlPvmSt11align_val_t">(Family::kNew),
      releaser<"_ZdaPvmSt11align_val_t">(Family::kNew),
      hook<"mmap">(Family::kMmap, map<"mmap">),
      hook<"mmap64">(Family::kMmap, map<"mmap64">),
      hook<"mprotect">(Family::kV8, onMprotect),
      hook<"mremap">(Family::kOther, onMremap),
      hook<"munmap">(Family::kOther, onMunmap),
      opener<"open">(),
      opener<"open64">(),
      opener<"__open_2">(),
      opener<"__open64_2">(),
      opener<"openat">(),
      opener<"openat64">(),
      opener<"dup">(),
      opener<"eventfd">(),
      opener<"epoll_create1">(),
      opener<"inotify_init1">(),
      hook<"fopen">(Family::kOther, stream<"fopen">),
      hook<"fopen64">(Family::kOther, stream<"fopen64">),
      opener<"socket", NativeKind::kSocket>(),
      hook<"socketpair">(Family::kOther, onSocketpair),
      opener<"fork", NativeKind::kChild>(),
      hook<"posix_spawn">(Family::kOther, spawn<"posix_spawn">),
      hook<"posix_spawnp">(Family::kOther, spawn<"posix_spawnp">),
      hook<"pthread_create">(Family::kOther, onPthreadCreate),
  };
  return all;
}

}  // namespace heapline::native
