#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <type_traits>

namespace druid {

void prefer_large_pages(void* block, std::size_t bytes);

// An array whose new elements hold nothing yet. Touching fresh memory costs more than most ways of
// filling it, so this leaves that to the threads that fill it. A large one grows without a copy.
template <typename T>
class UnfilledArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  explicit UnfilledArray(std::size_t size) { resize(size); }

  // Room for `n_spare` more elements is set aside untouched.
  void resize(std::size_t size, std::size_t n_spare = 0) {
    T* old = elements_.release();
    const std::size_t bytes = (size + n_spare) * sizeof(T) + 1;
    T* moved = static_cast<T*>(std::realloc(old, bytes));
    elements_.reset(moved == nullptr ? old : moved);
    if (moved == nullptr) throw std::bad_alloc();
    prefer_large_pages(moved, bytes);
    size_ = size;
  }

  std::size_t size() const { return size_; }
  const T& operator[](std::size_t i) const { return elements_.get()[i]; }
  T& operator[](std::size_t i) { return elements_.get()[i]; }

 private:
  struct Free {
    void operator()(T* elements) const { std::free(elements); }
  };

  std::unique_ptr<T, Free> elements_;
  std::size_t size_ = 0;
};

}  // namespace druid
