// A frame is a message and its CRC-16, escaped and delimited as in SLIP (RFC 1055): it starts
// and ends with C0, and between them C0 is sent as DB DC, and DB as DB DD. The CRC has polynomial
// 1021, starts from FFFF, and is sent high byte first. Every protocol version keeps this framing.
#pragma once
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FRAME_CAPACITY(message_size) (2 * ((message_size) + 2) + 2)

typedef struct {
  uint8_t bytes[16];
  uint8_t size;
  uint8_t escaped;
  uint8_t spoilt;
} FrameReader;

// Returns the size of the valid message that this byte completes, now in reader->bytes, or 0.
uint8_t frame_read(FrameReader *reader, uint8_t byte);

// Returns the size of the frame.
uint8_t frame_write(const void *message, uint8_t size, uint8_t *frame);

#ifdef __cplusplus
}
#endif
