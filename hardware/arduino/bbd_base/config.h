// EDIT THIS FILE for other motors, another battery or another gripper; no other depends on them.
// The size of the wheels is not here: it is in the robot's profile on the host.
#pragma once
#include <stdint.h>

// Motor: Pololu 47:1 25D LP 12 V with its 48 CPR encoder. Turns are of the wheel.
// The counts are from Pololu's page for item 4845, which has the same gearbox and encoder. The
// speed is scaled from that for item 4886, the same motor at 75:1. At 9.6 V an unloaded wheel makes
// about 0.45 m/s, which leaves room to hold 0.3 m/s. The driver's DIR, PWM and EN levels follow
// Pololu's library for its dual MAX14870 shield, which runs at 20 kHz.
constexpr float COUNTS_PER_TURN = 2248.86;  // Both edges of both channels.
constexpr float RATED_V = 12.0;             // The motor never gets more, whatever the battery.
constexpr float NO_LOAD_RPM = 120.0;        // At RATED_V.

// Speed control. These are estimates for a robot of about 1.2 kg, tuned in simulation.
constexpr float FRICTION_V = 0.6;      // Just keeps a wheel turning.
constexpr float LAG_S = 0.06;          // Time constant of a loaded wheel.
constexpr float GAIN_V_PER_RADPS = 0.7;
constexpr float GAIN_V_PER_RAD = 10.0;
constexpr float MAX_CORRECTION_V = 4.0;  // So a faulty encoder cannot cause full power.
constexpr float SLOWEST_RADPS = 0.05;    // Slower targets count as zero.

// The motors are cut when a wheel stalls at STALL_V, or turns the wrong way, for FAULT_S.
constexpr float STALL_V = 3.0;
constexpr float FAULT_S = 0.25;

// Battery: eight NiMH cells, read through 20 k over 10 k against the board's 5 V.
constexpr uint16_t BATTERY_FULL_SCALE_MV = 15000;
constexpr uint16_t BATTERY_FLAT_MV = 8000;

// Gripper. A narrow range about the servo's middle: widen it to suit the jaws.
constexpr int16_t GRIP_OPEN_US = 1200;
constexpr int16_t GRIP_CLOSED_US = 1800;
