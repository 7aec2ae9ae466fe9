#include "actuators.h"

#include "config.h"
#include "protocol.h"

void actuators_begin() {
  const uint8_t outputs[] = {PIN_LEFT_PWM, PIN_RIGHT_PWM, PIN_LEFT_DIR, PIN_RIGHT_DIR, PIN_SERVO};
  for (uint8_t pin : outputs) pinMode(pin, OUTPUT);  // Low since the reset.
  TCCR2B = _BV(CS20);  // 31 kHz, above the range of the robot's microphone.

  // The timer makes the servo's pulses, so encoder interrupts cannot make them jitter.
  TCCR1B = _BV(WGM13) | _BV(WGM12);  // ICR1 can be written only once the mode is set.
  TCCR1A = _BV(WGM11);
  ICR1 = 39999;  // 20 ms, in half microseconds.
  TCCR1B |= _BV(CS11);
}

void motor_drive(Side side, float duty) {
  digitalWrite(side == LEFT ? PIN_LEFT_DIR : PIN_RIGHT_DIR, duty < 0);
  analogWrite(side == LEFT ? PIN_LEFT_PWM : PIN_RIGHT_PWM, fmin(fabs(duty), 1) * 255 + 0.5);
}

void gripper_move(uint8_t grip) {
  if (grip <= GRIP_CLOSED) {
    OCR1A = 2 * map(grip, 0, GRIP_CLOSED, GRIP_OPEN_US, GRIP_CLOSED_US) - 1;
    TCCR1A |= _BV(COM1A1);
  } else if (grip == GRIP_LIMP) {
    // A pulse cut short would be a new position.
    while ((TCCR1A & _BV(COM1A1)) && TCNT1 <= OCR1A) continue;
    TCCR1A &= ~_BV(COM1A1);
  }
}
