// A geared DC motor under load, with its quadrature encoder. It shares no constant with the
// firmware, and is slower and stickier than the firmware expects.
#pragma once
#include <math.h>

enum { SOUND, DEAD, REVERSED, ONE_CHANNEL };  // As ENCODERS in avr.py.

typedef struct {
  double gain, friction_v, lag_s, encoder;
  double volts, radps, rad;
  long counts;
  int channels;  // Bit 0 is A and bit 1 is B.
} Motor;

static void motor_step(Motor *motor, double volts, double dt_s) {
  const double radps_per_v = 1.1, breakaway = 1.3, counts_per_turn = 48 * 46.8512;
  motor->volts = volts;
  if (motor->radps != 0 || fabs(volts) > breakaway * motor->friction_v) {
    double way = copysign(1, motor->radps != 0 ? motor->radps : volts);
    double settled_radps = (volts - way * motor->friction_v) * radps_per_v * motor->gain;
    motor->radps += (settled_radps - motor->radps) * dt_s / motor->lag_s;
    if (motor->radps * way < 0) motor->radps = 0;  // Friction stops it, and never turns it.
    motor->rad += motor->radps * dt_s;
  }
  long due = lround(motor->rad * counts_per_turn / (2 * M_PI));
  motor->counts += (due > motor->counts) - (due < motor->counts);  // One edge at a time.
  int phase = (motor->encoder == REVERSED ? -motor->counts : motor->counts) & 3;
  if (motor->encoder != DEAD) motor->channels = phase ^ phase >> 1;
  if (motor->encoder == ONE_CHANNEL) motor->channels |= 2;
}
