// An array of plain values with one entry per node or edge.
//
// Unlike std::vector, a large column takes its pages straight from the system. They arrive zeroed
// and cost nothing until touched, they are huge pages where those pay, and they go back at once
// when freed: a server that opened a heap does not stay large afterwards.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace heapline {

// Throws std::bad_alloc.
void* allocateZeroed(size_t bytes);
void releaseZeroed(void* memory, size_t bytes);

template <typename T>
class Column {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Column() = default;
  explicit Column(size_t size) { extend(size); }
  Column(size_t size, T value) : Column(size) { std::fill(begin(), end(), value); }
  Column(Column&& other) noexcept { swap(other); }
  Column& operator=(Column&& other) noexcept {
    Column taken(std::move(other));
    swap(taken);
    return *this;
  }
  Column(const Column&) = delete;
  Column& operator=(const Column&) = delete;
  ~Column() { releaseZeroed(data_, capacity_ * sizeof(T)); }

  void reserve(size_t capacity) {
    if (capacity <= capacity_) return;
    auto* larger = static_cast<T*>(allocateZeroed(capacity * sizeof(T)));
    if (size_ > 0) std::memcpy(static_cast<void*>(larger), data_, size_ * sizeof(T));
    releaseZeroed(data_, capacity_ * sizeof(T));
    data_ = larger;
    capacity_ = capacity;
  }

  // Adds `count` zeroes and returns the first.
  T* extend(size_t count) {
    if (size_ + count > capacity_) reserve(std::max(size_ + count, capacity_ * 2));
    size_ += count;
    return data_ + size_ - count;
  }

  void push(T value) { *extend(1) = value; }
  void append(std::span<const T> values) {
    std::copy(values.begin(), values.end(), extend(values.size()));
  }

  [[nodiscard]] Column clone() const {
    Column copy;
    copy.append({data_, size_});
    return copy;
  }

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  T& operator[](size_t index) { return data_[index]; }
  const T& operator[](size_t index) const { return data_[index]; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  [[nodiscard]] const T* begin() const { return data_; }
  [[nodiscard]] const T* end() const { return data_ + size_; }

 private:
  void swap(Column& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  T* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace heapline
