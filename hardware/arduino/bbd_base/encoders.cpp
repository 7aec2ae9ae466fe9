#include "encoders.h"

#include <util/atomic.h>

#include "pins.h"

static volatile uint16_t totals[2];
static uint8_t phases[2];

// Returns the encoder's quadrature phase, from 0 to 3.
static inline uint8_t phase(uint8_t port, uint8_t pin_a, uint8_t pin_b) {
  return (port & _BV(pin_a) ? 1 : 0) ^ (port & _BV(pin_b) ? 3 : 0);
}

static inline void count(Side side, uint8_t now) {
  uint8_t step = (now - phases[side]) & 3;  // 2 is a missed edge, of unknown direction.
  phases[side] = now;
  if (step == 1) totals[side]++;
  if (step == 3) totals[side]--;
}

ISR(PCINT2_vect) {
  uint8_t port = PIND;
  count(LEFT, phase(port, PIN_LEFT_ENCODER_A, PIN_LEFT_ENCODER_B));
  count(RIGHT, phase(port, PIN_RIGHT_ENCODER_A, PIN_RIGHT_ENCODER_B));
}

void encoders_begin() {
  constexpr uint8_t pins = _BV(PIN_LEFT_ENCODER_A) | _BV(PIN_LEFT_ENCODER_B) |
                           _BV(PIN_RIGHT_ENCODER_A) | _BV(PIN_RIGHT_ENCODER_B);
  PORTD |= pins;  // Pulled up, so that a loose wire counts no noise.
  delayMicroseconds(50);
  phases[LEFT] = phase(PIND, PIN_LEFT_ENCODER_A, PIN_LEFT_ENCODER_B);
  phases[RIGHT] = phase(PIND, PIN_RIGHT_ENCODER_A, PIN_RIGHT_ENCODER_B);
  PCMSK2 = pins;
  PCICR |= _BV(PCIE2);
}

void encoders_read(uint16_t counts[2]) {
  ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
    counts[LEFT] = totals[LEFT];
    counts[RIGHT] = totals[RIGHT];
  }
}
