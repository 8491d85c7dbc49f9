#include "capture/snapshots/known_objects.h"

namespace heapline {

std::shared_ptr<const KnownObjects> KnownObjects::hold(const std::shared_ptr<Mailbox>& mailbox,
                                                       v8::Local<v8::Array> objects) {
  using walker::Known;
  v8::Isolate* isolate = v8::Isolate::GetCurrent();
  const auto get = [&](Known which) {
    return objects->Get(isolate->GetCurrentContext(), static_cast<uint32_t>(which))
        .FromMaybe(v8::Undefined(isolate).As<v8::Value>());
  };
  const auto text = [&](v8::Local<v8::Value> string) {
    return std::string(*v8::String::Utf8Value(isolate, string));
  };
  const auto instance = get(Known::kInstance);
  const auto closure = get(Known::kClosure);
  const auto wideText = get(Known::kWideText);
  const auto buffer = get(Known::kBuffer);
  auto* known = new KnownObjects{{isolate, objects}, {}};
  // In a program that has replaced built-ins, these can have other types. The facts then stay
  // empty, so that the walker's check fails, as it should.
  if (instance->IsObject() && closure->IsFunction() && wideText->IsString() &&
      buffer->IsArrayBuffer()) {
    const auto function = closure.As<v8::Function>();
    known->facts = {
        text(instance.As<v8::Object>()->GetConstructorName()),
        text(function->GetName()),
        {function->ScriptId(), function->GetScriptLineNumber(), function->GetScriptColumnNumber()},
        text(wideText),
        buffer.As<v8::ArrayBuffer>()->ByteLength()};
  }
  return {known, [mailbox](const KnownObjects* held) { mailbox->post([held] { delete held; }); }};
}

}  // namespace heapline
