// Firmware of bbd_controller's home-built base, for an Arduino Uno. See ../README.md.
#include <avr/sleep.h>
#include <avr/wdt.h>

#include "actuators.h"
#include "config.h"
#include "encoders.h"
#include "frames.h"
#include "protocol.h"
#include "sensors.h"
#include "wheel.h"

constexpr uint8_t FLAT_PERIODS = 1000 / PERIOD_MS;  // Longer than a motor's start-up dip.

static FrameReader reader;
static Report report;
static Wheel wheels[2];
static int16_t target_mradps[2];
static uint8_t faults = FAULT_RESET;
static uint8_t flat_periods = FLAT_PERIODS;
static uint32_t commanded_ms;
static uint8_t sampled_ms;

static void rest() {
  for (uint8_t side = LEFT; side <= RIGHT; side++) {
    target_mradps[side] = 0;
    wheels[side] = Wheel();
    motor_drive(Side(side), 0);
  }
}

static void obey(const Command &command) {
  commanded_ms = millis();
  gripper_move(command.grip);
  if (!command.wheel_mradps[LEFT] && !command.wheel_mradps[RIGHT]) {
    faults &= ~command.clear_faults;
    rest();
  } else if (!faults) {
    target_mradps[LEFT] = command.wheel_mradps[LEFT];
    target_mradps[RIGHT] = command.wheel_mradps[RIGHT];
  }
}

static void listen() {
  // Read only the bytes already received, so that a flood cannot delay the control loop.
  for (int waiting = Serial.available(); waiting > 0; waiting--) {
    uint8_t size = frame_read(&reader, Serial.read());
    if (size == sizeof(Command) && reader.bytes[0] == PROTOCOL_VERSION) {
      Command command;
      memcpy(&command, reader.bytes, sizeof command);
      obey(command);
    }
  }
}

static void check_host_and_battery(uint32_t now_ms) {
  uint32_t quiet_ms = now_ms - commanded_ms;
  report.quiet_ms = min(quiet_ms, 0xFFFF);
  bool moving = target_mradps[LEFT] || target_mradps[RIGHT];
  if (moving && quiet_ms >= COMMAND_TIMEOUT_MS) faults |= FAULT_TIMEOUT;

  if (report.battery_mv >= BATTERY_FLAT_MV) flat_periods = 0;
  else if (flat_periods < FLAT_PERIODS) flat_periods++;
  if (flat_periods == FLAT_PERIODS) faults |= FAULT_BATTERY;
}

static void control() {
  uint16_t counts[2];
  encoders_read(counts);
  float supply_v = max(report.battery_mv, BATTERY_FLAT_MV) * 0.001;
  for (uint8_t side = LEFT; side <= RIGHT; side++) {
    int16_t moved = counts[side] - report.counts[side];
    report.counts[side] = counts[side];
    float motor_v = wheels[side].step(target_mradps[side] * 0.001, moved, supply_v);
    if (wheels[side].stalled()) faults |= FAULT_LEFT_STALLED << side;
    if (wheels[side].reversed()) faults |= FAULT_LEFT_REVERSED << side;
    if (!faults) motor_drive(Side(side), motor_v / supply_v);
  }
  if (faults) rest();
  digitalWrite(LED_BUILTIN, faults != 0);
}

static void send_report() {
  report.faults = faults;
  uint8_t frame[FRAME_CAPACITY(sizeof report)];
  uint8_t size = frame_write(&report, sizeof report, frame);
  if (Serial.availableForWrite() >= size) Serial.write(frame, size);
}

void setup() {
  // After it has fired, the watchdog stays on at 16 ms unless a bootloader turns it off.
  MCUSR = 0;
  wdt_disable();
  wdt_enable(WDTO_120MS);
  actuators_begin();
  encoders_begin();
  sensors_begin();
  pinMode(LED_BUILTIN, OUTPUT);
  Serial.begin(BAUD);
  report.version = PROTOCOL_VERSION;
  report.counts_per_turn = COUNTS_PER_TURN;
  set_sleep_mode(SLEEP_MODE_IDLE);
}

void loop() {
  sleep_mode();  // Until any interrupt; the clock's comes every millisecond.
  if (uint8_t(millis()) == sampled_ms) return;
  listen();
  uint32_t now_ms = millis();
  sampled_ms = now_ms;
  sensors_sample();
  if (now_ms - report.clock_ms < PERIOD_MS) return;
  report.clock_ms += PERIOD_MS;
  sensors_fill(report);
  check_host_and_battery(now_ms);
  control();
  send_report();
  wdt_reset();  // Only here, where the timeout has been checked.
}
