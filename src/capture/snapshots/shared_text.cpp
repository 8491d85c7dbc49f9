#include "capture/snapshots/shared_text.h"

#include "core/base/error.h"
#include "core/base/text.h"

namespace heapline {

class SharedText::Sink final : public ByteSink {
 public:
  explicit Sink(SharedText& text) : text_(text) { text_.size() = 0; }

  void write(std::string_view bytes) override {
    if (bytes.size() > text_.maxBytes_ - text_.size())
      throw Error("CAPTURE_FAILED", "The capture is larger than " + formatBytes(text_.maxBytes_) +
                                        ". Write a snapshot or a timeline to a file instead.");
    text_.size() += bytes.copy(text_.bytes() + text_.size(), bytes.size());
  }
  void finish() override {}

 private:
  SharedText& text_;
};

std::unique_ptr<ByteSink> SharedText::openSink() { return std::make_unique<Sink>(*this); }

}  // namespace heapline
