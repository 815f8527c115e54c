// What the ESP32-S3's vector instructions do. Parameters are in the order of an instruction's
// operands. A result may be the same register as an input.
#pragma once

#include "esp32/emulation/frame.h"
#include "esp32/emulation/pie_registers.h"
#include "tarn/base/basics.h"

namespace tarn::board::emulation {

template <class T>
constexpr uint32_t kLanes = sizeof(Vector) / sizeof(T);

template <int kBits, class T>
T saturated(T value) {
  constexpr T kLargest = (T{1} << (kBits - 1)) - 1;
  return clamp<T>(value, -kLargest - 1, kLargest);
}

// Loads and stores. They ignore the low bits of an address, and then add a step to it.

template <class T, uint32_t kAlignment = sizeof(T)>
T* aligned_down(uint32_t address) {
  return reinterpret_cast<T*>(uintptr_t{address & ~(kAlignment - 1)});
}

inline void load_vector(Vector& to, uint32_t& address, const uint32_t& step) {
  to = *aligned_down<Vector>(address);
  address += step;
}

inline void store_vector(const Vector& from, uint32_t& address, const uint32_t& step) {
  *aligned_down<Vector>(address) = from;
  address += step;
}

inline void load_low_half(Vector& to, uint32_t& address, const uint32_t& step) {
  for (int i = 0; i < 2; ++i) to.words[i] = aligned_down<uint32_t, 8>(address)[i];
  address += step;
}

inline void store_low_half(const Vector& from, uint32_t& address, const uint32_t& step) {
  for (int i = 0; i < 2; ++i) aligned_down<uint32_t, 8>(address)[i] = from.words[i];
  address += step;
}

template <class T>
void broadcast(Vector& to, const uint32_t& address) {
  for (uint32_t i = 0; i < kLanes<T>; ++i) to.lane<T>(i) = *aligned_down<T>(address);
}

// Unaligned vectors. They are cut from two aligned ones, at the byte that SAR_BYTE gives.

inline void load_and_set_offset(Vector& to, uint32_t& address, const uint32_t& step) {
  pie.sar_byte = address % sizeof(Vector);
  load_vector(to, address, step);
}

inline void cut(Vector& to, const Vector& low, const Vector& high) {
  const Vector both[] = {low, high};
  to = load<Vector>(reinterpret_cast<const uint8_t*>(both) + pie.sar_byte);
}

inline void cut_and_move_down(Vector& to, Vector& low, const Vector& high) {
  const Vector next = high;
  cut(to, low, high);
  low = next;
}

// Moves.

inline void clear(Vector& to) { to = {}; }
inline void copy(Vector& to, const Vector& from) { to = from; }

inline void get_word(const Vector& from, uint32_t& to, const uint32_t& index) {
  to = from.words[index];
}

// Interleaves the lanes of two registers, and leaves the first half of that in the first.
template <class T>
void zip(Vector& first, Vector& second) {
  Vector both[2];
  auto* const all = reinterpret_cast<T*>(both);
  for (uint32_t i = 0; i < kLanes<T>; ++i) {
    all[2 * i] = first.lane<T>(i);
    all[2 * i + 1] = second.lane<T>(i);
  }
  first = both[0];
  second = both[1];
}

// The inverse: the first register gets the even lanes of both, and the second the odd ones.
template <class T>
void unzip(Vector& first, Vector& second) {
  const Vector both[] = {first, second};
  const auto* const all = reinterpret_cast<const T*>(both);
  for (uint32_t i = 0; i < kLanes<T>; ++i) {
    first.lane<T>(i) = all[2 * i];
    second.lane<T>(i) = all[2 * i + 1];
  }
}

// Arithmetic, lane by lane. A lane keeps the low bits of its result.

template <class T, int32_t (*kOperation)(int32_t, int32_t)>
void each(Vector& to, const Vector& x, const Vector& y) {
  for (uint32_t i = 0; i < kLanes<T>; ++i) {
    to.lane<T>(i) = static_cast<T>(kOperation(x.lane<T>(i), y.lane<T>(i)));
  }
}

inline int32_t bits_and(int32_t x, int32_t y) { return x & y; }
inline int32_t mask_if_less(int32_t x, int32_t y) { return x < y ? -1 : 0; }
inline int32_t larger(int32_t x, int32_t y) { return max(x, y); }
inline int32_t smaller(int32_t x, int32_t y) { return min(x, y); }
inline int32_t sum_16(int32_t x, int32_t y) { return saturated<16>(x + y); }
inline int32_t sum_32(int32_t x, int32_t y) { return saturated<32>(int64_t{x} + y); }
inline int32_t shifted_product(int32_t x, int32_t y) { return int64_t{x * y} >> frame.sar; }

// ACCX, which sums the products of all lanes.

inline void clear_accx() { pie.accx = 0; }
inline void read_accx(uint32_t& low_bits) { low_bits = static_cast<uint32_t>(pie.accx); }

template <class T>
void dot(const Vector& x, const Vector& y) {
  Select<sizeof(T) == 1, int32_t, int64_t> sum = 0;
  TARN_UNROLL
  for (uint32_t i = 0; i < kLanes<T>; ++i) sum += x.lane<T>(i) * y.lane<T>(i);
  pie.accx = saturated<40>(pie.accx + sum);
}

// QACC, which has a sum for each lane: 20 bits for 8-bit lanes, and 40 bits for 16-bit ones.

inline int64_t joined(const SumPair& pair) {
  return int64_t{pair.high} * (1 << 20) | (pair.low & 0xFFFFF);
}

inline SumPair split(int64_t sum) {
  return {static_cast<int32_t>(static_cast<uint32_t>(sum) << 12) >> 12,
          static_cast<int32_t>(sum >> 20)};
}

inline void clear_qacc() {
  for (SumPair& pair : pie.qacc) pair = {};
}

inline void accumulate_8(const Vector& x, const Vector& y) {
  TARN_UNROLL
  for (uint32_t i = 0; i < kLanes<int8_t>; ++i) {
    int32_t& sum = i % 2 == 0 ? pie.qacc[i / 2].low : pie.qacc[i / 2].high;
    sum = saturated<20>(sum + x.lane<int8_t>(i) * y.lane<int8_t>(i));
  }
}

inline void accumulate_16(const Vector& x, const Vector& y) {
  TARN_UNROLL
  for (uint32_t i = 0; i < kLanes<int16_t>; ++i) {
    const int32_t product = x.lane<int16_t>(i) * y.lane<int16_t>(i);
    pie.qacc[i] = split(saturated<40>(joined(pie.qacc[i]) + product));
  }
}

// The sums stay shifted.
inline void shift_and_narrow(Vector& to, const uint32_t& bits) {
  for (uint32_t i = 0; i < kLanes<int16_t>; ++i) {
    const int64_t sum = joined(pie.qacc[i]) >> bits % 64;
    pie.qacc[i] = split(sum);
    to.lane<int16_t>(i) = static_cast<int16_t>(saturated<16>(sum));
  }
}

// Stores some of the 40 bytes that the sums make when they are packed end to end.
template <uint32_t kFirstByte, uint32_t kBytes>
void store_qacc(uint32_t& address, const uint32_t& step) {
  uint8_t* const to = aligned_down<uint8_t, kBytes>(address);
  TARN_UNROLL
  for (uint32_t i = 0; i < kBytes; ++i) {
    const uint32_t byte = kFirstByte + i;
    to[i] = static_cast<uint8_t>(joined(pie.qacc[byte / 5]) >> byte % 5 * 8);
  }
  address += step;
}

// A product takes its factors from before the load.
template <void (*kMultiply)(const Vector&, const Vector&)>
void then_load(Vector& to, uint32_t& address, const uint32_t& step, const Vector& x,
               const Vector& y) {
  kMultiply(x, y);
  load_vector(to, address, step);
}

}  // namespace tarn::board::emulation
