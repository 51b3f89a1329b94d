/* The STM32F100's ADC1 and USART1. Setting them up is left out of this example. */
#include "telemetry.h"

#define ADC_DATA (*(volatile uint32_t *)0x4001244CU)
#define USART_STATUS (*(volatile uint32_t *)0x40013800U)
#define USART_DATA (*(volatile uint32_t *)0x40013804U)
#define TRANSMITTER_EMPTY 0x80U

int16_t read_sensor(void)
{
    return (int16_t)ADC_DATA;
}

void send_byte(uint8_t byte)
{
    while ((USART_STATUS & TRANSMITTER_EMPTY) == 0) {
    }
    USART_DATA = byte;
}
