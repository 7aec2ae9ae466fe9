// Watchdog relay for an iRobot Create 2, on an Arduino Nano. See ../README.md.
// The one UART receives from the host on D0 and transmits to the robot on D1.
//
// A frame is `{`, up to 16 bytes and their CRC, and `}`, at 8N1. Each four bits are sent added to
// 0x30, high bits first, so no byte of a frame is an opcode. The CRC has 16 bits and polynomial
// 1021, and starts from FFFF. Anything else is dropped.
//
// The relay sends nothing to the host. The driver tests it by requesting the sensor packets in
// another order, which takes effect only if the relay and the robot both work.
#include <avr/sleep.h>
#include <avr/wdt.h>
#include <util/crc16.h>

constexpr uint32_t BAUD = 115200;
constexpr uint16_t TIMEOUT_MS = 200;
constexpr uint8_t STOPS = 3, STOP_PERIOD_MS = 30;  // The robot acknowledges nothing, so repeat.
constexpr uint8_t START = 128, DRIVE_DIRECT = 145, LEAVE = 173;  // Open Interface opcodes.
constexpr uint8_t LONGEST_COMMAND = 60;
constexpr uint32_t WATCHDOG_TESTED = 0x5AFE57A7;

static uint8_t message[16 + 2];  // With its CRC.
static uint8_t digits;
static bool in_frame;
static uint32_t heard_ms;
static uint8_t stops_sent = 1;  // Since the last frame. setup() sends the first.
static uint32_t watchdog_mark __attribute__((section(".noinit")));  // Survives a reset.

static void stop_robot() {
  // Zeros complete a truncated command, which would otherwise consume the stop as its data.
  for (uint8_t i = 0; i < LONGEST_COMMAND; i++) Serial.write(uint8_t(0));
  // Start selects Passive mode, in which drive commands that arrive late do nothing.
  static const uint8_t stop[] = {DRIVE_DIRECT, 0, 0, 0, 0, START};
  Serial.write(stop, sizeof stop);
}

// Returns the size of the valid message that this byte completes, or 0.
static uint8_t decode(uint8_t byte) {
  if (in_frame && byte >> 4 == 3 && digits < 2 * sizeof message) {
    message[digits / 2] = message[digits / 2] << 4 | (byte & 0x0F);
    digits++;
    return 0;
  }
  uint8_t size = in_frame && byte == '}' && digits % 2 == 0 ? digits / 2 : 0;
  in_frame = byte == '{';
  digits = 0;
  uint16_t crc = 0xFFFF;
  for (uint8_t i = 0; i < size; i++) crc = _crc_xmodem_update(crc, message[i]);
  return size > 2 && crc == 0 ? size - 2 : 0;
}

static void forward(uint8_t size) {
  Serial.write(message, size);
  heard_ms = millis();
  // The robot is now at rest with its interface off, and a stop would turn that on again.
  bool has_left = size == 2 && message[0] == START && message[1] == LEAVE;
  stops_sent = has_left ? STOPS : 0;
}

void setup() {
  bool powered_on = MCUSR & _BV(PORF);
  MCUSR = 0;
  wdt_enable(WDTO_60MS);
  Serial.begin(BAUD);
  stop_robot();  // Whatever caused this reset, the robot may be moving.
  // The Nano's old bootloader never returns from a watchdog reset. Try one now, so that such a
  // board forwards nothing, instead of failing when it is needed.
  if (powered_on || watchdog_mark != WATCHDOG_TESTED) {
    watchdog_mark = WATCHDOG_TESTED;
    for (;;) {}
  }
  pinMode(LED_BUILTIN, OUTPUT);
  set_sleep_mode(SLEEP_MODE_IDLE);
}

void loop() {
  // Read only the bytes already received, so that continuous noise cannot delay the timeout.
  for (int waiting = Serial.available(); waiting > 0; waiting--) {
    if (uint8_t size = decode(Serial.read())) forward(size);
  }
  if (stops_sent < STOPS && millis() - heard_ms >= TIMEOUT_MS + stops_sent * STOP_PERIOD_MS) {
    stop_robot();
    stops_sent++;
  }
  digitalWrite(LED_BUILTIN, stops_sent > 0);
  wdt_reset();   // Only here, where the timeout has been checked.
  sleep_mode();  // Until any interrupt; the clock's comes every millisecond.
}
