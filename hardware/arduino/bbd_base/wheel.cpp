#include "wheel.h"

#include <math.h>
#include <stdlib.h>

#include "config.h"
#include "protocol.h"

constexpr float PERIOD_S = PERIOD_MS / 1000.0;
constexpr float RADPS_PER_COUNT = 2 * M_PI / COUNTS_PER_TURN / PERIOD_S;
constexpr float V_PER_RADPS = (RATED_V - FRICTION_V) / (NO_LOAD_RPM * 2 * M_PI / 60);
constexpr uint8_t FAULT_PERIODS = FAULT_S / PERIOD_S;
constexpr uint8_t STUCK_PERIODS = 0.2 / PERIOD_S;
constexpr float UNSTICK_V_PER_S = 6;

static float clamp(float value, float limit) { return fmax(-limit, fmin(value, limit)); }

float Wheel::step(float target_radps, int16_t counts, float supply_v) {
  float speed_radps = counts * RADPS_PER_COUNT;
  if (fabs(target_radps) < SLOWEST_RADPS) {
    *this = Wheel();
    return 0;
  }
  watch(target_radps, counts);
  if (backwards != (target_radps < 0)) integral_v = 0;  // The load has changed sides.
  backwards = target_radps < 0;

  // The error is relative to a model of a healthy wheel's response, or every step would overshoot.
  if (output_v == 0) expected_radps = speed_radps;
  float error_radps = expected_radps - speed_radps;
  float limit_v = fmin(supply_v, RATED_V);
  float reachable_radps = clamp(target_radps, limit_v / V_PER_RADPS);
  expected_radps += (reachable_radps - expected_radps) * (PERIOD_S / (LAG_S + PERIOD_S));

  float forward_v = target_radps * V_PER_RADPS + copysign(FRICTION_V, target_radps);
  bool saturated = fabs(output_v) >= limit_v && output_v * error_radps > 0;
  if (!saturated) integral_v += error_radps * (GAIN_V_PER_RAD * PERIOD_S);
  // At low speed the error is too small to free a stuck wheel or reveal a dead encoder in time.
  if (still_periods >= STUCK_PERIODS) integral_v += copysign(UNSTICK_V_PER_S * PERIOD_S, forward_v);
  integral_v = clamp(integral_v, MAX_CORRECTION_V);

  float correction_v = clamp(integral_v + GAIN_V_PER_RADPS * error_radps, MAX_CORRECTION_V);
  return output_v = clamp(forward_v + correction_v, limit_v);
}

void Wheel::watch(float target_radps, int16_t counts) {
  // An encoder with one dead channel jitters by one count, which is not movement.
  unconfirmed_counts += counts;
  if (abs(unconfirmed_counts) > 1) {
    unconfirmed_counts = still_periods = stalled_periods = 0;
  } else {
    if (still_periods < STUCK_PERIODS) still_periods++;
    if (fabs(output_v) >= STALL_V) stalled_periods++;
  }
  // A wheel that is braking, before it reverses or on a slope, also turns against its motor.
  bool opposed = output_v * counts < 0 && target_radps * counts < 0;
  if (!opposed) reversed_periods = 0;
  else if (abs(counts) >= abs(last_counts)) reversed_periods++;
  last_counts = counts;
}

bool Wheel::stalled() const { return stalled_periods >= FAULT_PERIODS; }

bool Wheel::reversed() const { return reversed_periods >= FAULT_PERIODS; }
