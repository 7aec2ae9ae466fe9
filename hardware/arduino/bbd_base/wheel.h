// One wheel's speed control and fault detection. It does no I/O.
#pragma once
#include <stdint.h>

class Wheel {
 public:
  // Returns the motor's voltage for the next period, given the counts of the last.
  float step(float target_radps, int16_t counts, float supply_v);
  bool stalled() const;
  bool reversed() const;

 private:
  void watch(float target_radps, int16_t counts);

  float expected_radps = 0;
  float integral_v = 0;
  float output_v = 0;
  bool backwards = false;
  int16_t last_counts = 0;
  int16_t unconfirmed_counts = 0;
  uint8_t still_periods = 0;
  uint8_t stalled_periods = 0;
  uint8_t reversed_periods = 0;
};
