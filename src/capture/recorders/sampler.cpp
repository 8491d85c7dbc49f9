#include "capture/recorders/sampler.h"

#include <v8-profiler.h>

#include <algorithm>
#include <memory>
#include <unordered_set>

#include "capture/isolate/v8_compat.h"
#include "core/analysis/allocations/native_rows.h"
#include "core/base/error.h"

namespace heapline {
namespace {

using V8Profile = std::unique_ptr<v8::AllocationProfile>;

std::string toUtf8(v8::Isolate* isolate, v8::Local<v8::String> text) {
  const v8::String::Utf8Value bytes(isolate, text);
  return *bytes == nullptr ? std::string()
                           : std::string(*bytes, static_cast<size_t>(bytes.length()));
}

AllocationProfile convert(v8::Isolate* isolate, v8::AllocationProfile& source,
                          const std::string& ownFolder) {
  struct Pending {
    const v8::AllocationProfile::Node* node;
    int32_t parent;
    bool callerIsOwn;
    bool isReadingSources;  // Under lib/source, which calls packages but never the program.
  };
  AllocationProfile profile;
  std::unordered_set<uint32_t> ownCalls;
  std::vector<Pending> pending{{source.GetRootNode(), -1, false, false}};
  const std::string sourceFolder = ownFolder + "source";
  while (!pending.empty()) {
    const auto [node, parent, callerIsOwn, isUnderSources] = pending.back();
    pending.pop_back();
    const auto self = static_cast<int32_t>(profile.calls.size());
    AllocationProfile::Call& call = profile.calls.emplace_back();
    call.frame = {toUtf8(isolate, node->name), toUtf8(isolate, node->script_name),
                  static_cast<uint32_t>(std::max(0, node->line_number)),
                  static_cast<uint32_t>(std::max(0, node->column_number))};
    call.scriptId = node->script_id;
    call.id = node->node_id;
    call.parent = parent;
    const bool isReadingSources = isUnderSources || call.frame.file.starts_with(sourceFolder);
    const bool isOwn =
        isReadingSources ||
        (call.frame.isProgram() ? call.frame.file.starts_with(ownFolder) : callerIsOwn);
    if (isOwn) {
      ownCalls.insert(call.id);
    } else {
      for (const auto& bucket : node->allocations)
        call.selfBytes += uint64_t{bucket.size} * bucket.count;
    }
    for (const auto* child : node->children)
      pending.push_back({child, self, isOwn, isReadingSources});
  }
  // Reading allocates, so V8 can take samples whose call is not in the tree that it has just built.
  std::unordered_set<uint32_t> known;
  for (const auto& call : profile.calls) {
    if (!ownCalls.contains(call.id)) known.insert(call.id);
  }
  for (const auto& sample : source.GetSamples()) {
    if (!known.contains(sample.node_id)) continue;
    profile.samples.push_back(
        {sample.node_id, sample.size, uint64_t{sample.size} * sample.count, sample.sample_id});
  }
  std::sort(profile.samples.begin(), profile.samples.end(),
            [](const auto& a, const auto& b) { return a.ordinal < b.ordinal; });
  return profile;
}

}  // namespace

Sampler::Sampler(v8::Isolate* isolate, Options options)
    : isolate_(isolate), options_(std::move(options)), meter_(isolate) {
  using Profiler = v8::HeapProfiler;
  // Without a collection before each reading, garbage counts as live. That is wanted only when
  // short-lived objects count anyway: a forced collection is a major one, and would drop them.
  int flags = options_.includeMinor ? Profiler::kSamplingIncludeObjectsCollectedByMinorGC : 0;
  if (!options_.includeMinor && options_.collectsToRead) flags |= Profiler::kSamplingForceGC;
  if (options_.includeMajor) flags |= Profiler::kSamplingIncludeObjectsCollectedByMajorGC;
  if (!options_.inlining) noInlining_.emplace(compat::inliningFlags());
  if (options_.includesNative) {
    NativeSamplingTerms terms;
    terms.interval = std::min(terms.interval, options_.interval);
    native_.emplace(terms, options_.ownFolder);
  }
  if (!isolate_->GetHeapProfiler()->StartSamplingHeapProfiler(
          options_.interval, options_.stackDepth, static_cast<Profiler::SamplingFlags>(flags))) {
    throw Error(
        "SAMPLER_BUSY",
        "V8 has one sampling heap profiler per thread, and something else is using it: "
        "--heap-prof, a debugger or a monitoring agent. Stop that, or use startTracking().");
  }
}

Sampler::~Sampler() {
  // If a debugger has stopped our sampler, one that is running now is someone else's.
  if (!lost_) isolate_->GetHeapProfiler()->StopSamplingHeapProfiler();
}

bool Sampler::isLost() {
  if (lost_) return true;
  const OwnCollections own;
  const v8::HandleScope scope(isolate_);
  lost_ = V8Profile(isolate_->GetHeapProfiler()->GetAllocationProfile()) == nullptr;
  return lost_;
}

AllocationProfile Sampler::read() {
  const SamplingNotes notes{options_.interval,
                            options_.includeMinor,
                            options_.includeMajor,
                            nowMs() - startedMs_,
                            meter_.totals(),
                            false,
                            intervals_};
  const OwnCollections own;
  const v8::HandleScope scope(isolate_);
  const V8Profile source(lost_ ? nullptr : isolate_->GetHeapProfiler()->GetAllocationProfile());
  if (!source) {
    lost_ = true;
    throw Error("INTERRUPTED",
                "A debugger stopped V8's sampler, and the samples are gone. Start again, and leave "
                "the debugger's own memory profiling off meanwhile.");
  }
  AllocationProfile profile = convert(isolate_, *source, options_.ownFolder);
  // V8 rounds what each sample stands for, which is off by up to a third for objects about as large
  // as the interval. A plain profile keeps V8's figures, to agree with DevTools.
  for (size_t at = 0; !options_.collectsToRead && at < profile.samples.size(); at++) {
    AllocationProfile::Sample& sample = profile.samples[at];
    sample.bytes = static_cast<uint64_t>(
        static_cast<double>(sample.objectBytes) *
        objectsPerSample(sample.objectBytes, static_cast<double>(options_.interval)));
  }
  if (native_) addNativeMemory(profile, native_->beginReading()());
  profile.hasNotes = true;
  profile.notes = notes;
  return profile;
}

AllocationProfile Sampler::readIfRunning() {
  try {
    return read();
  } catch (const Error&) {
    return {};
  }
}

void Sampler::endInterval(std::optional<std::string> label) {
  // Ordinals only rise, so any sample that a later reading has and this one lacks is newer than the
  // newest here. That makes it a safe boundary, even if newer samples have died already.
  const auto samples = read().samples;
  endIntervalAt(samples.empty() ? 0 : samples.back().ordinal, std::move(label));
}

void Sampler::endIntervalAt(uint64_t lastOrdinal, std::optional<std::string> label) {
  const uint64_t before = intervals_.empty() ? 0 : intervals_.back().lastOrdinal;
  const Memory allocated = meter_.takeAllocated();
  intervals_.push_back({nowMs() - startedMs_, std::max(before, lastOrdinal), allocated.heapBytes,
                        allocated.externalBytes, std::move(label)});
}

}  // namespace heapline
