#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace druid {

// Numbers the distinct keys that it is shown, from 0, in order of first sight. A key is `width`
// 64-bit words: a string's address, a number's bits or a packed row.
class Dictionary {
 public:
  explicit Dictionary(std::size_t width = 1) : width_(width), slots_(std::size_t{1} << bits_) {}

  std::size_t size() const { return size_; }
  const std::uint64_t* key(std::size_t id) const { return &keys_[id * width_]; }

  std::uint32_t id(std::uint64_t key) { return find_or_add(&key, 1); }
  std::uint32_t id(const std::uint64_t* key) { return find_or_add(key, width_); }
  std::optional<std::uint32_t> find(const std::uint64_t* key) const {
    const std::uint32_t entry = slots_[slot_of(key, width_)];
    return entry == 0 ? std::nullopt : std::optional(entry - 1);
  }

 private:
  std::size_t home(const std::uint64_t* key, std::size_t width) const {
    constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    std::uint64_t hash = 0;
    for (std::size_t w = 0; w < width; ++w) {
      hash = (hash ^ key[w]) * kGoldenRatio;
      hash ^= hash >> 32U;
    }
    return hash * kGoldenRatio >> (64 - bits_);
  }

  // The slot that has the key, or the empty one where it belongs.
  std::size_t slot_of(const std::uint64_t* key, std::size_t width) const {
    std::size_t slot = home(key, width);
    for (; slots_[slot] != 0; slot = next(slot)) {
      const std::uint64_t* known = &keys_[(slots_[slot] - 1) * width];
      std::uint64_t difference = 0;
      for (std::size_t w = 0; w < width; ++w) difference |= known[w] ^ key[w];
      if (difference == 0) break;
    }
    return slot;
  }

  std::uint32_t find_or_add(const std::uint64_t* key, std::size_t width) {
    const std::size_t slot = slot_of(key, width);
    return slots_[slot] != 0 ? slots_[slot] - 1 : add(key, slot);
  }

  // Kept apart, so that the search for a known key is small enough to be inlined.
  [[gnu::noinline]] std::uint32_t add(const std::uint64_t* key, std::size_t slot) {
    keys_.insert(keys_.end(), key, key + width_);
    slots_[slot] = ++size_;
    // A small table is kept nearly empty, which makes the first probe predictable.
    constexpr unsigned kSmallBits = 14;
    if (std::size_t{size_} * (bits_ < kSmallBits ? 16 : 2) > slots_.size()) grow();
    return size_ - 1;
  }

  void grow() {
    bits_ += 2;
    slots_.assign(std::size_t{1} << bits_, 0);
    for (std::uint32_t known = 0; known < size_; ++known) {
      std::size_t slot = home(key(known), width_);
      while (slots_[slot] != 0) slot = next(slot);
      slots_[slot] = known + 1;
    }
  }

  std::size_t next(std::size_t slot) const { return (slot + 1) & (slots_.size() - 1); }

  std::size_t width_;
  unsigned bits_ = 8;
  std::uint32_t size_ = 0;
  std::vector<std::uint32_t> slots_;  // An id plus one, or 0 where empty.
  std::vector<std::uint64_t> keys_;
};

}  // namespace druid
