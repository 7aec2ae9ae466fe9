// The Create 2 relay's Nano in simavr, as a library: the caller's steps are its only clock.
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <stdlib.h>

enum { HZ = 16000000, SPARE_FLASH = 0x7000, BOOT_FLASH = 0x7800, MCUSR = 0x54, PORF = 1 };
enum { BYTE_CYCLES = 1500 };  // simavr takes 11 bits for a byte.
enum { START_UP_CYCLES = HZ / 1000 * 66 };  // The Nano's fuses hold it this long after a reset.

typedef struct {
  avr_io_t io;  // First, so that the hook for resets can find the rest.
  avr_t *avr;
  avr_irq_t *uart;
  long owed_cycles;
  uint8_t *output;
  int output_size;
} Nano;

static void on_reset(avr_io_t *io) { ((Nano *)io)->owed_cycles -= START_UP_CYCLES; }

static void on_byte(avr_irq_t *irq, uint32_t byte, void *parameter) {
  Nano *nano = parameter;
  nano->output[nano->output_size++] = byte;
}

static avr_cycle_count_t end_of_sleep(avr_t *avr, avr_cycle_count_t when, void *none) { return 0; }
static void skip_sleep(avr_t *avr, avr_cycle_count_t cycles) {}

Nano *nano_new(uint8_t *firmware, int firmware_size, uint8_t *bootloader, int bootloader_size) {
  Nano *nano = calloc(1, sizeof *nano);
  avr_t *avr = nano->avr = avr_make_mcu_by_name("atmega328p");
  avr_init(avr);
  avr_loadcode(avr, firmware, firmware_size, 0);
  // Debian's build of Optiboot overruns the flash at its own address. Its jumps are relative.
  avr_loadcode(avr, bootloader, bootloader_size, BOOT_FLASH);
  avr->pc = avr->reset_pc = BOOT_FLASH;
  avr_loadcode(avr, (uint8_t[]){0xFF, 0xCF}, 2, SPARE_FLASH);  // A jump to itself.
  avr->frequency = HZ, avr->sleep = skip_sleep, avr->codeend = avr->flashend;
  avr->data[MCUSR] = PORF;
  avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &(uint32_t){0});
  nano->uart = avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), 0);
  avr_irq_register_notify(nano->uart + UART_IRQ_OUTPUT, on_byte, nano);
  nano->io = (avr_io_t){.kind = "nano", .reset = on_reset};
  avr_register_io(avr, &nano->io);
  return nano;
}

static int run_cycles(Nano *nano, long cycles) {
  avr_t *avr = nano->avr;
  nano->owed_cycles += cycles;
  if (nano->owed_cycles > 0) avr_cycle_timer_register(avr, nano->owed_cycles, end_of_sleep, NULL);
  while (nano->owed_cycles > 0) {
    avr_cycle_count_t before = avr->cycle;
    int state = avr_run(avr);
    if (state == cpu_Done || state == cpu_Crashed) return 0;
    nano->owed_cycles -= avr->cycle - before;
  }
  return 1;
}

// Runs for as long as the line needs for `slots` bytes. Returns the output's size, or -1 on a crash.
int nano_run(Nano *nano, const uint8_t *input, int size, int slots, uint8_t *output) {
  nano->output = output, nano->output_size = 0;
  for (int i = 0; i < size; i++) {
    avr_raise_irq(nano->uart + UART_IRQ_INPUT, input[i]);
    if (!run_cycles(nano, BYTE_CYCLES)) return -1;
  }
  return run_cycles(nano, (slots - size) * BYTE_CYCLES) ? nano->output_size : -1;
}

void nano_hang(Nano *nano) { nano->avr->pc = SPARE_FLASH, nano->avr->state = cpu_Running; }
void nano_reset(Nano *nano) { avr_reset(nano->avr); }
