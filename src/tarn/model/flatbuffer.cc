#include "tarn/model/flatbuffer.h"

namespace tarn {

Table::Table(File* file, uint32_t position) {
  const uint32_t table = file->follow(position);
  if (table == 0) {
    file->damaged = true;
    return;
  }
  const uint32_t vtable = table - load<uint32_t>(file->data + table);  // It may lie either way.
  if (!file->holds(vtable, 4) || !file->holds(vtable, load<uint16_t>(file->data + vtable))) return;
  file_ = file;
  position_ = table;
  vtable_ = vtable;
}

uint32_t Table::find(int32_t field, uint32_t bytes) const {
  // A vtable is its own size, the table's size, and then each field's offset.
  if (file_ == nullptr || 2 * (field + 3) > load<uint16_t>(file_->data + vtable_)) return 0;
  const uint32_t offset = load<uint16_t>(file_->data + vtable_, field + 2);
  return offset != 0 && file_->holds(position_ + offset, bytes) ? position_ + offset : 0;
}

Vector<uint8_t> Table::elements(int32_t field, uint32_t element_bytes) const {
  const uint32_t position = find(field, 4);
  if (position == 0) return {};
  const uint32_t start = file_->follow(position);
  if (start == 0) return {};
  const auto count = load<uint32_t>(file_->data + start);
  uint32_t bytes = 0;
  if (__builtin_mul_overflow(count, element_bytes, &bytes)) bytes = UINT32_MAX;
  if (!file_->holds(start + 4, bytes)) return {};
  return {file_->data + start + 4, static_cast<int32_t>(count)};
}

Table Table::table(int32_t field) const {
  const uint32_t position = find(field, 4);
  return position == 0 ? Table{} : Table{file_, position};
}

const char* Table::string(int32_t field) const {
  const Vector<uint8_t> text = elements(field, 1);
  if (text.data == nullptr || !file_->holds(text.data - file_->data + text.size, 1)) return "";
  if (text.data[text.size] == 0) return reinterpret_cast<const char*>(text.data);
  file_->damaged = true;
  return "";
}

}  // namespace tarn
