#include "walker/census/census_names.h"

#include "core/graph/heap_graph.h"
#include "walker/graph/script_words.h"

namespace heapline::walker {

CensusNames::CensusNames(const LiveHeap& heap, const Vocabulary* platformWords) {
  if (platformWords != nullptr)
    addScriptWords(heap, vocabulary_.emplace(*platformWords), &ofMissingFiles_);
}

std::string CensusNames::ofKey(const std::string& key) const {
  return !vocabulary_ || vocabulary_->hasProperty(key) ? key : kHiddenKey;
}

uint32_t CensusNames::ofIndex(uint32_t index) const {
  return ofKey(std::to_string(index)) == kHiddenKey ? kHiddenIndex : index;
}

std::string CensusNames::ofVariable(const std::string& name) const {
  const bool isV8s = name.starts_with('.') || name.starts_with('*');
  return isV8s || ofMissingFiles_.hasProperty(name) ? name : ofKey(name);
}

bool CensusNames::hasFunction(const std::string& name) const {
  return !vocabulary_ || vocabulary_->hasFunction(name) || ofMissingFiles_.hasFunction(name);
}

std::string CensusNames::ofFunction(const std::string& name) const {
  return hasFunction(name) ? name : "";
}

std::string CensusNames::ofClass(const std::string& name) const {
  return hasFunction(name) ? name : kHiddenKey;
}

std::string CensusNames::ofScript(const std::string& name) const {
  return vocabulary_ ? vocabulary_->publicScriptName(name) : name;
}

}  // namespace heapline::walker
