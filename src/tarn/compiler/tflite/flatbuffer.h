// Reads FlatBuffers in place, at any alignment, checking every offset as it goes.
//
// A read that would leave the file gives the field's default and marks the file as damaged, so
// callers read freely and ask once afterwards.
#pragma once

#include "tarn/base/basics.h"

namespace tarn {

struct File {
  const uint8_t* data = nullptr;
  uint32_t size = 0;
  bool damaged = false;

  bool holds(uint32_t position, uint32_t bytes) {
    if (position <= size && bytes <= size - position) return true;
    damaged = true;
    return false;
  }

  // Where the offset stored at `position` points, if there are 4 bytes there. Otherwise 0.
  uint32_t follow(uint32_t position) {
    const auto offset = load<uint32_t>(data + position);
    return holds(position, offset) && holds(position + offset, 4) ? position + offset : 0;
  }
};

template <class T>
struct Vector {
  const uint8_t* data = nullptr;
  int32_t size = 0;

  T operator[](int32_t index) const { return load<T>(data, index); }
};

class Table {
 public:
  // An absent table: every field has its default.
  Table() = default;
  // The table that the offset stored at `position`, within the file, points to.
  Table(File* file, uint32_t position);

  bool present() const { return file_ != nullptr; }
  bool empty() const { return field_count_ <= 0; }
  bool has(int32_t field) const { return offset_of(field) != 0; }

  template <class T>
  T scalar(int32_t field, T otherwise = 0) const {
    const uint32_t position = find(field, sizeof(T));
    return position == 0 ? otherwise : load<T>(file_->data + position);
  }

  template <class T>
  Vector<T> vector(int32_t field) const {
    const Vector<uint8_t> raw = elements(field, sizeof(T));
    return {raw.data, raw.size};
  }

  // Converters can put large data after the tables. This field then has its offset, and the next
  // its size. An offset of 0 or 1 means that they didn't.
  TARN_INLINE Vector<uint8_t> bytes_after_tables(int32_t offset_field) const {
    const auto offset =
        static_cast<uint32_t>(min<uint64_t>(scalar<uint64_t>(offset_field), UINT32_MAX));
    if (offset <= 1) return {};
    const auto size =
        static_cast<uint32_t>(min<uint64_t>(scalar<uint64_t>(offset_field + 1), UINT32_MAX));
    if (!file_->holds(offset, size)) return {};
    return {file_->data + offset, static_cast<int32_t>(size)};
  }

  Table table(int32_t field) const;

  // Always terminated within the file. Empty if absent.
  const char* string(int32_t field) const;

 private:
  // From the table's start. 0 if the field is absent.
  uint32_t offset_of(int32_t field) const {
    return field < field_count_ ? load<uint16_t>(field_offsets_, field) : 0;
  }
  // Where a field of this size is, or 0.
  uint32_t find(int32_t field, uint32_t bytes) const;
  Vector<uint8_t> elements(int32_t field, uint32_t element_bytes) const;

  File* file_ = nullptr;
  const uint8_t* field_offsets_ = nullptr;
  int32_t field_count_ = 0;
  uint32_t position_ = 0;
};

class Tables {
 public:
  Tables() = default;
  Tables(File* file, const Table& parent, int32_t field)
      : file_(file), offsets_(parent.vector<uint32_t>(field)) {}

  int32_t size() const { return offsets_.size; }
  bool has(int64_t index) const { return index >= 0 && index < size(); }
  Table operator[](int32_t index) const {
    return {file_, static_cast<uint32_t>(offsets_.data - file_->data) + 4 * index};
  }

 private:
  File* file_ = nullptr;
  Vector<uint32_t> offsets_;
};

}  // namespace tarn
