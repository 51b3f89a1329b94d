CC := arm-none-eabi-gcc
CPU := -mcpu=cortex-m3 -mthumb
CFLAGS := $(CPU) -std=c11 -O2 -g -Wall -Werror -ffunction-sections -fdata-sections \
          -fno-strict-aliasing -Iinclude -DNODE_ADDRESS=7 -MMD
OBJECTS := $(patsubst %,out/%.o,$(wildcard src/*.c dsp/*.c src/*.S))

out/telemetry.elf: $(OBJECTS)
	$(CC) $(CPU) -nostartfiles -Wl,--gc-sections -T stm32f100.ld -o $@ $^

out/%.o: %
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -c -o $@ $<

-include $(OBJECTS:.o=.d)
# From: beebs-tune export --format make --output tuned.mk
-include tuned.mk
