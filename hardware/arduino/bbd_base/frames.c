#include "frames.h"

enum { END = 0xC0, ESCAPE = 0xDB, ESCAPED_END = 0xDC, ESCAPED_ESCAPE = 0xDD };

// Polynomial 0x1021, from 0xFFFF. A message followed by its CRC, high byte first, gives 0.
static uint16_t crc16(const uint8_t *bytes, uint8_t size) {
  uint16_t crc = 0xFFFF;
  while (size--) {
    crc ^= (uint16_t)*bytes++ << 8;
    for (uint8_t bit = 0; bit < 8; bit++) crc = crc & 0x8000 ? (crc << 1) ^ 0x1021 : crc << 1;
  }
  return crc;
}

uint8_t frame_read(FrameReader *reader, uint8_t byte) {
  if (byte == END) {
    uint8_t size = reader->spoilt || reader->escaped ? 0 : reader->size;
    reader->size = reader->escaped = reader->spoilt = 0;
    return size > 2 && crc16(reader->bytes, size) == 0 ? size - 2 : 0;
  }
  if (reader->escaped) {
    reader->escaped = 0;
    if (byte != ESCAPED_END && byte != ESCAPED_ESCAPE) reader->spoilt = 1;
    byte = byte == ESCAPED_END ? END : ESCAPE;
  } else if (byte == ESCAPE) {
    reader->escaped = 1;
    return 0;
  }
  if (reader->size < sizeof reader->bytes) {
    reader->bytes[reader->size++] = byte;
  } else {
    reader->spoilt = 1;
  }
  return 0;
}

static uint8_t *put(uint8_t *out, uint8_t byte) {
  if (byte == END || byte == ESCAPE) {
    *out++ = ESCAPE;
    byte = byte == END ? ESCAPED_END : ESCAPED_ESCAPE;
  }
  *out++ = byte;
  return out;
}

uint8_t frame_write(const void *message, uint8_t size, uint8_t *frame) {
  const uint8_t *bytes = message;
  uint16_t crc = crc16(bytes, size);
  uint8_t *out = frame;
  *out++ = END;  // Terminates any preceding noise.
  while (size--) out = put(out, *bytes++);
  out = put(put(out, crc >> 8), crc & 0xFF);
  *out++ = END;
  return out - frame;
}
