// An Uno in simavr, wired as in hardware/arduino/wiring.svg and paced to real time.
// Usage: avr_board FIRMWARE.elf ADDRESS WHEEL_RADIUS_M TRACK_M DEAF_S
// Each line "NAME VALUE" on stdin is answered with a line of the true state.
#define _GNU_SOURCE
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <pty.h>
#include <simavr/avr_adc.h>
#include <simavr/avr_extint.h>
#include <simavr/avr_ioport.h>
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "avr_motor.h"

enum { HZ = 16000000, STEP_CYCLES = 2000, SLICE_CYCLES = 80000, SPARE_FLASH = 0x7000 };
enum { PINB = 0x23, DDRB, PORTB, PIND = 0x29, DDRD, PORTD };
enum { TCCR1A = 0x80, TCCR1B, ICR1 = 0x86, OCR1A = 0x88, TCCR2A = 0xB0, OCR2A = 0xB3, OCR2B };
static const double MOST_LAG_S = 0.08;  // Making up for more at once would time the firmware out.

static avr_t *avr;
static const char *address;
static double wheel_radius_m, track_m, deaf_s;
static Motor motors[2] = {{.gain = 0.92, .friction_v = 0.8, .lag_s = 0.075},
                          {.gain = 1.06, .friction_v = 0.5, .lag_s = 0.075}};
static double x_m, y_m, heading_rad, time_s, boot_s, resets;
static double battery_v = 9.6, pin_v[5] = {0, 0, 0, 0, 5}, pressed[2], hears = 1, hang;
static int port = -1, port_open;
static uint8_t output[256];
static size_t output_size;
static avr_irq_t *port_b, *port_d, *adc, *uart;

static double duty(int enable_bit, int compare, int ddr, int pin) {
  if (!(avr->data[ddr] >> pin & 1)) return 0;  // The pull-down resistor.
  return avr->data[TCCR2A] >> enable_bit & 1 ? avr->data[compare] / 255.0
                                             : avr->data[ddr + 1] >> pin & 1;
}

// simavr lets a pull-up overrule an input, and forgets inputs at a reset.
static void hold(avr_irq_t *pins, int pin_register, int pin, int level) {
  if ((avr->data[pin_register] >> pin & 1) == level) return;
  pins[pin].value = !level;
  avr_raise_irq(pins + pin, level);
}

static void hold_inputs(void) {
  static int held = -1;
  int d = motors[0].channels << 4 | motors[1].channels << 6;
  int b = (pressed[0] && avr->data[PORTB] & 1) | (pressed[1] && avr->data[PORTB] & 4) << 2;
  if (held != (d | b)) {
    avr_ioport_external_t on_d = {.mask = 0xF0, .value = d}, on_b = {.mask = 5, .value = b};
    avr_ioctl(avr, AVR_IOCTL_IOPORT_SET_EXTERNAL('D'), &on_d);
    avr_ioctl(avr, AVR_IOCTL_IOPORT_SET_EXTERNAL('B'), &on_b);
    held = d | b;
  }
  for (int pin = 4; pin < 8; pin++) hold(port_d, PIND, pin, d >> pin & 1);
  for (int pin = 0; pin < 3; pin += 2) hold(port_b, PINB, pin, b >> pin & 1);
}

static avr_cycle_count_t step_world(avr_t *unused, avr_cycle_count_t when, void *nothing) {
  const double dt_s = (double)STEP_CYCLES / HZ;
  double left = duty(5, OCR2B, DDRD, 3) * (avr->data[PORTD] & 1 << 2 ? -1 : 1);
  double right = duty(7, OCR2A, DDRB, 3) * (avr->data[PORTB] & 1 << 4 ? -1 : 1);
  motor_step(&motors[0], left * battery_v, dt_s);
  motor_step(&motors[1], right * battery_v, dt_s);
  double ahead_m = (motors[0].radps + motors[1].radps) / 2 * wheel_radius_m * dt_s;
  x_m += ahead_m * cos(heading_rad);
  y_m += ahead_m * sin(heading_rad);
  heading_rad += (motors[1].radps - motors[0].radps) * wheel_radius_m / track_m * dt_s;
  time_s += dt_s;
  hold_inputs();
  return when + STEP_CYCLES;
}

static avr_cycle_count_t start_world(avr_t *unused, avr_cycle_count_t when, void *nothing) {
  // Or simavr polls pins 2 and 3 on every cycle while they are low, though INT0 and INT1 are off.
  for (int i = 0; i < 2; i++) avr_extint_set_strict_lvl_trig(avr, i, 0);
  avr_cycle_timer_register(avr, STEP_CYCLES, step_world, NULL);
  return 0;
}

static void on_reset(avr_io_t *io) {  // Which has cancelled every timer.
  resets++;
  avr_cycle_timer_register(avr, 1, start_world, NULL);
}

static void on_byte(avr_irq_t *irq, uint32_t byte, void *nothing) {
  if (output_size < sizeof output) output[output_size++] = byte;
}

// simavr does not follow PWM on the pins, so the registers tell: fast PWM with a period of 20 ms.
static double servo_us(void) {
  const uint8_t *io = avr->data;
  int pulsing = io[DDRB] & 2 && io[TCCR1A] == 0x82 && io[TCCR1B] == 0x1A &&
                io[ICR1] + 256 * io[ICR1 + 1] == 39999;
  return pulsing ? (io[OCR1A] + 256 * io[OCR1A + 1] + 1) / 2.0 : 0;
}

static void never_sleep(avr_t *unused, avr_cycle_count_t cycles) {}

static void plug(int in) {
  if (port >= 0) unlink(address), close(port);
  port = -1, port_open = 0;
  if (!in) return;
  int other_end;
  char name[64];
  struct termios raw = {0};
  cfmakeraw(&raw);
  if (openpty(&port, &other_end, name, &raw, NULL) || symlink(name, address))
    perror(address), exit(1);
  close(other_end);
  fcntl(port, F_SETFL, O_NONBLOCK);
}

static void run_slice(void) {
  struct pollfd state = {.fd = port};
  int was_open = port_open;
  port_open = port >= 0 && !poll(&state, 1, 0);  // It is hung up while nobody has it open.
  if (port_open && !was_open && deaf_s > 0) avr_reset(avr), boot_s = time_s + deaf_s;

  uint8_t input[40];  // Less than the line carries in a slice.
  ssize_t size = port < 0 ? 0 : read(port, input, sizeof input);
  if (time_s < boot_s) {
    for (int i = 0; i < SLICE_CYCLES / STEP_CYCLES; i++) step_world(avr, 0, NULL);
    return;
  }
  for (ssize_t i = 0; hears && i < size; i++) avr_raise_irq(uart + UART_IRQ_INPUT, input[i]);
  for (int i = 0; i < 6; i++) avr_raise_irq(adc + i, 1000 * (i < 5 ? pin_v[i] : battery_v / 3));
  if (hang && avr->state == cpu_Sleeping) avr->pc = SPARE_FLASH, avr->state = cpu_Running, hang = 0;
  for (double until_s = time_s + (SLICE_CYCLES - 1.0) / HZ; time_s < until_s;) {
    int cpu = avr_run(avr);
    if (cpu == cpu_Done || cpu == cpu_Crashed) fputs("the firmware crashed\n", stderr), exit(1);
  }
  if (port_open && output_size) (void)!write(port, output, output_size);
  output_size = 0;
}

static void answer(FILE *replies) {
  static const struct { const char *name; double *value; } settings[] = {
      {"light0", pin_v}, {"light1", pin_v + 1}, {"light2", pin_v + 2}, {"light3", pin_v + 3},
      {"jaws", pin_v + 4}, {"battery", &battery_v}, {"hears", &hears}, {"hang", &hang},
      {"pressed0", pressed}, {"pressed1", pressed + 1},
      {"friction0", &motors[0].friction_v}, {"friction1", &motors[1].friction_v},
      {"lag0", &motors[0].lag_s}, {"lag1", &motors[1].lag_s},
      {"encoder0", &motors[0].encoder}, {"encoder1", &motors[1].encoder}};
  char line[80], name[80];
  double value;
  if (!fgets(line, sizeof line, stdin)) plug(0), exit(0);
  if (sscanf(line, "%s %lf", name, &value) == 2) {
    if (!strcmp(name, "plug")) plug(value);
    if (!strcmp(name, "reset")) avr_reset(avr);
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
      if (!strcmp(name, settings[i].name)) *settings[i].value = value;
  }
  fprintf(replies, "%f %f %f %f", time_s, x_m, y_m, heading_rad);
  for (int i = 0; i < 2; i++) fprintf(replies, " %f", motors[i].radps * wheel_radius_m);
  for (int i = 0; i < 2; i++) fprintf(replies, " %f", motors[i].rad * wheel_radius_m);
  fprintf(replies, " %f %f", motors[0].volts, motors[1].volts);
  fprintf(replies, " %f %f\n", servo_us(), resets);
  fflush(replies);
}

static double clock_s(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

int main(int count, char **arguments) {
  FILE *replies = fdopen(dup(1), "w");
  if (count != 6 || !freopen("/dev/null", "w", stdout)) return 2;  // simavr chatters there.
  address = arguments[2];
  wheel_radius_m = atof(arguments[3]), track_m = atof(arguments[4]), deaf_s = atof(arguments[5]);

  static elf_firmware_t firmware;
  if (elf_read_firmware(arguments[1], &firmware)) return 1;
  avr = avr_make_mcu_by_name("atmega328p");
  avr_init(avr);
  avr_load_firmware(avr, &firmware);
  avr_loadcode(avr, (uint8_t[]){0xFF, 0xCF}, 2, SPARE_FLASH);  // A jump to itself.
  avr->frequency = HZ, avr->vcc = avr->avcc = avr->aref = 5000, avr->sleep = never_sleep;
  avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &(uint32_t){0});
  port_b = avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ('B'), 0);
  port_d = avr_io_getirq(avr, AVR_IOCTL_IOPORT_GETIRQ('D'), 0);
  adc = avr_io_getirq(avr, AVR_IOCTL_ADC_GETIRQ, 0);
  uart = avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), 0);
  avr_irq_register_notify(uart + UART_IRQ_OUTPUT, on_byte, NULL);
  static avr_io_t world = {.kind = "world", .reset = on_reset};
  avr_register_io(avr, &world);
  start_world(avr, 0, NULL);
  plug(1);

  for (double start_s = clock_s();;) {
    double wait_s = start_s + time_s - clock_s();
    if (wait_s < -MOST_LAG_S) start_s -= wait_s + MOST_LAG_S;
    if (wait_s <= 0) run_slice();
    struct timespec wait = {.tv_nsec = fmax(start_s + time_s - clock_s(), 0) * 1e9};
    if (ppoll(&(struct pollfd){.fd = 0, .events = POLLIN}, 1, &wait, NULL) > 0) answer(replies);
  }
}
