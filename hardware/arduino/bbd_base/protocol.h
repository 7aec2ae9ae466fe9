// The two messages, little-endian. bbd_controller/drivers/arduino.py is the other end.
// The line is 8N1. The host sends a Command within each COMMAND_TIMEOUT_MS, and the board ignores
// one of another version. The board sends a Report every PERIOD_MS. Pairs are left, then right.
#pragma once
#include <stdint.h>

constexpr uint8_t PROTOCOL_VERSION = 1;  // The first byte of a message, in every version.
constexpr uint32_t BAUD = 115200;
constexpr uint8_t PERIOD_MS = 20;
constexpr uint16_t COMMAND_TIMEOUT_MS = 250;

// A fault keeps the motors off until a zero-speed command sets its bit in clear_faults.
enum Fault : uint8_t {
  FAULT_RESET = 1,
  FAULT_TIMEOUT = 2,
  FAULT_LEFT_STALLED = 4,  // The right wheel's is the next bit.
  FAULT_LEFT_REVERSED = 16,  // Likewise.
  FAULT_BATTERY = 64,
};

constexpr uint8_t GRIP_CLOSED = 250;  // 0 is open.
constexpr uint8_t GRIP_LIMP = 254;    // Any other value leaves the gripper as it is.

struct __attribute__((packed)) Command {
  uint8_t version;
  int16_t wheel_mradps[2];  // Under 50 is rest.
  uint8_t grip;
  uint8_t clear_faults;
};

struct __attribute__((packed)) Report {
  uint8_t version;
  uint8_t faults;
  uint32_t clock_ms;   // Since the reset; wraps.
  uint16_t quiet_ms;   // Since the last command; saturates.
  uint16_t counts[2];  // Wrap. A reset loses those since the last report.
  float counts_per_turn;
  uint8_t bumpers;  // Bit 0 left, bit 1 right: pressed at any time since the previous report.
  uint16_t lights[4];     // 0 to 1023, the brightest.
  uint16_t conductivity;  // 0 to 1023, a short circuit.
  uint16_t battery_mv;
};
