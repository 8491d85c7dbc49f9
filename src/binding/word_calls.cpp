// Lets lib ask which names are words of the program's code. See core/analysis/privacy/vocabulary.h.
#include "binding/calls.h"
#include "binding/heap_handle.h"
#include "binding/job.h"
#include "binding/row_json.h"
#include "capture/snapshots/known_code.h"
#include "core/analysis/privacy/code_words.h"

namespace heapline {
namespace {

// (progress, heaps, `{ scripts, sources }` as JSON) → a handle, which outlives the heaps
Napi::Value gatherWords(const Call& call) {
  return runJob(call[0],
                [heaps = heapsArgument(call, 1),
                 code = textArgument(call, 2)](Progress& progress) -> JobResult {
                  const auto words = std::make_shared<Vocabulary>(platformWords());
                  const Json given = Json::parse(code);
                  for (const std::string script : given.at("scripts")) words->addScript(script);
                  for (const std::string source : given.at("sources")) words->addSource(source);
                  for (const auto& heap : heaps)
                    addWordsOf(*heap->open(progress), *words, progress);
                  return [words](Napi::Env env) { return makeHandle(env, words); };
                });
}

// (words, name)
Napi::Value isWord(const Call& call) {
  return Napi::Boolean::New(call.Env(),
                            handleValue<Vocabulary>(call[0])->hasProperty(textArgument(call, 1)));
}

// (words, name) Undefined if it is data.
Napi::Value publicNodeName(const Call& call) {
  const auto name = handleValue<Vocabulary>(call[0])->publicNodeName(textArgument(call, 1));
  return name ? Napi::String::New(call.Env(), *name) : Napi::Value();
}

// (words, name)
Napi::Value publicScriptName(const Call& call) {
  return Napi::String::New(
      call.Env(), handleValue<Vocabulary>(call[0])->publicScriptName(textArgument(call, 1)));
}

}  // namespace

void exportWords(Napi::Object exports) {
  exportFunction<gatherWords>(exports, "gatherWords");
  exportFunction<isWord>(exports, "isWord");
  exportFunction<publicNodeName>(exports, "publicNodeName");
  exportFunction<publicScriptName>(exports, "publicScriptName");
}

}  // namespace heapline
